fn main() -> std::process::ExitCode {
    fuse_client::cli::main()
}
