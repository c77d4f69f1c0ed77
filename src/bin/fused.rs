fn main() -> std::process::ExitCode {
    fuse_server::main(fuse_proto::Build(env!("FUSE_BUILD")))
}
