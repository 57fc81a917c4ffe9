//! Tries a student's generator on two tiny sizes, to see how it can be called.

use std::collections::BTreeSet;

use super::Request;
use crate::build::Program;
use crate::problem::CallConvention;
use model::{Ending, Pending};

/// Two sizes that show whether a generator listens to the size at all.
const PROBE_SIZES: [u32; 2] = [7, 11];

/// What the tiny sizes showed.
#[derive(Clone, Default)]
pub struct Survey {
    /// The sizes that it writes, if no way of giving it a size changes them. Otherwise empty.
    pub(super) fixed_sizes: BTreeSet<String>,
    /// The places of the conventions under which it is stopped before it writes any input.
    pub(super) hanging: Vec<usize>,
}

impl Survey {
    pub(super) fn of(request: &Request, program: &Program) -> Result<Survey, Pending> {
        let program = request.without_submitted_inputs(program)?;
        let [one, other] = PROBE_SIZES.map(|size| Request { size, ..*request });
        let mut survey = Survey::default();
        for (place, call) in request.conventions() {
            let Some(sizes) = sizes_written(&one, &program, call)? else {
                survey.hanging.push(place);
                continue;
            };
            let is_known = !sizes.is_empty() && sizes == survey.fixed_sizes;
            if !is_known && sizes != sizes_written(&other, &program, call)?.unwrap_or_default() {
                survey.fixed_sizes.clear();
                break;
            }
            survey.fixed_sizes.extend(sizes);
        }
        Ok(survey)
    }
}

/// `None` if it passed a limit, and wrote nothing that looks like an input.
fn sizes_written(
    request: &Request,
    program: &Program,
    call: CallConvention,
) -> Result<Option<BTreeSet<String>>, Pending> {
    let (run, written) = request.run(program, call)?;
    let mut hangs = matches!(run.execution.ending, Ending::Exceeded(_));
    let mut sizes = BTreeSet::new();
    for (_, bytes) in written {
        sizes.extend(request.judge.size_of(&bytes)?);
        hangs = hangs && request.judge.judge(&bytes, request.size)?.is_none();
    }
    Ok(if hangs { None } else { Some(sizes) })
}
