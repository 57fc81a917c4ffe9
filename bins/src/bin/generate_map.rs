use pathgrade_bins::internal::{dijkstras::GenerateMap, program::Program};

fn main() -> std::process::ExitCode {
    GenerateMap::main()
}
