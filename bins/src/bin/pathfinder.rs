use pathgrade_bins::internal::{pathfinder::Pathfinder, program::Program};

fn main() -> std::process::ExitCode {
    Pathfinder::main()
}
