fn main() -> std::process::ExitCode {
    fuse_mcp_shim::main(fuse_proto::Build(env!("FUSE_BUILD")))
}
