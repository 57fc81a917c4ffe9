use pathgrade_bins::internal::{hexastar::Hexastar, program::Program};

fn main() -> std::process::ExitCode {
    Hexastar::main()
}
