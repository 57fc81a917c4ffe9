//! The lines of the lab's marking guide.

use engine::problem::InvalidInput;
use model::text::list;

/// One line of the marking guide. A case judges one of them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aspect {
    BuildMap,
    IsWater,
    Manhattan,
    DrawMap,
    /// The cells that `aStar` paints grey, and their order.
    Expansions,
    DrawSoln,
    /// Everything that `pathFinder` paints.
    Overall,
    ClosedList,
    OpenList,
    /// What `aStar` returns.
    SearchReturn,
    /// What `pathFinder` returns.
    OverallReturn,
}

/// The argument that selects each aspect.
const ARGUMENTS: [(&str, Aspect); 11] = [
    ("buildMap", Aspect::BuildMap),
    ("isWater", Aspect::IsWater),
    ("manhattan", Aspect::Manhattan),
    ("drawMap", Aspect::DrawMap),
    ("expansions", Aspect::Expansions),
    ("drawSoln", Aspect::DrawSoln),
    ("overall", Aspect::Overall),
    ("closed", Aspect::ClosedList),
    ("open", Aspect::OpenList),
    ("aStar", Aspect::SearchReturn),
    ("pathFinder", Aspect::OverallReturn),
];

impl Aspect {
    /// The aspect that a case's only argument names. With no argument it is [`Aspect::Overall`].
    pub fn from_args(args: &[String]) -> Result<Aspect, InvalidInput> {
        if args.is_empty() {
            return Ok(Aspect::Overall);
        }
        for (name, aspect) in ARGUMENTS {
            if args.len() == 1 && args[0].eq_ignore_ascii_case(name) {
                return Ok(aspect);
            }
        }
        let names = list(ARGUMENTS.map(|(name, _)| name), usize::MAX);
        Err(InvalidInput(format!("pathfinder is judged on one of {names}")))
    }

    /// The student's function that this aspect judges.
    pub fn function(self) -> &'static str {
        match self {
            Aspect::BuildMap => "buildMap",
            Aspect::IsWater => "isWater",
            Aspect::Manhattan => "manhattan",
            Aspect::DrawMap => "drawMap",
            Aspect::DrawSoln => "drawSoln",
            Aspect::Overall | Aspect::OverallReturn => "pathFinder",
            Aspect::Expansions | Aspect::ClosedList | Aspect::OpenList | Aspect::SearchReturn => {
                "aStar"
            }
        }
    }

    /// Each function's calling convention is judged once, with the function's main result.
    pub fn includes_calling_convention(self) -> bool {
        !matches!(
            self,
            Aspect::ClosedList | Aspect::OpenList | Aspect::SearchReturn | Aspect::OverallReturn
        )
    }
}
