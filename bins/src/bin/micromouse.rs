use pathgrade_bins::internal::{micromouse::Micromouse, program::Program};

fn main() -> std::process::ExitCode {
    Micromouse::main()
}
