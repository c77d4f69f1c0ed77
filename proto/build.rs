use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use heck::ToSnakeCase;
use prost::Message;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo:rerun-if-changed=fuse");
    let files = protox::Compiler::new(["."])?
        .include_imports(true)
        .open_files(["fuse/v1/fuse.proto", "fuse/v1/handshake.proto"])?
        .file_descriptor_set();
    println!("cargo:rustc-env=FUSE_CONTRACT={}", &blake3::hash(&files.encode_to_vec()).to_hex()[..16]);

    // The calls as a list, from which the client's and the server's dispatch are made.
    let mut calls = String::new();
    let services = files.file.iter().flat_map(|file| &file.service);
    for method in services.filter(|service| service.name() == "Fuse").flat_map(|service| &service.method) {
        let name = method.name();
        write!(calls, "{name}: fn {}({name}Request) -> {name}Stream;", name.to_snake_case())?;
    }
    let list = format!("#[macro_export] macro_rules! for_each_call {{ ($then:ident) => {{ $then! {{ {calls} }} }} }}");
    fs::write(Path::new(&env::var("OUT_DIR")?).join("calls.rs"), list)?;

    tonic_prost_build::configure()
        .build_transport(false)
        // A refactoring is stored until it is applied.
        .enum_attribute(".fuse.v1.Refactoring", "#[derive(serde::Serialize, serde::Deserialize)]")
        .compile_fds(files)?;
    Ok(())
}
