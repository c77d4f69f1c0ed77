fn main() -> std::process::ExitCode {
    fuse_client::cli::main(fuse_proto::Build(env!("FUSE_BUILD")))
}
