use crate::model::EnrolmentNotice;

pub fn sentence(notice: &EnrolmentNotice) -> String {
    match *notice {}
}
