use pathgrade_bins::internal::{prog5::Prog5, program::Program};

fn main() -> std::process::ExitCode {
    Prog5::main()
}
