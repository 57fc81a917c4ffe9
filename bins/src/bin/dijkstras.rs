use pathgrade_bins::internal::{dijkstras::Dijkstras, program::Program};

fn main() -> std::process::ExitCode {
    Dijkstras::main()
}
