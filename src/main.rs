fn main() -> std::process::ExitCode {
    pinwheel::cli::main()
}
