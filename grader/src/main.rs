fn main() -> std::process::ExitCode {
    pathgrade::internal::main()
}
