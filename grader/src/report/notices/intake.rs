use crate::model::IntakeNotice;

pub fn sentence(notice: &IntakeNotice) -> String {
    match *notice {}
}
