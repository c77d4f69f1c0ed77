fn main() -> std::process::ExitCode {
    fuse_mcp_shim::main()
}
