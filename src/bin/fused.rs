fn main() -> std::process::ExitCode {
    fuse_server::main()
}
