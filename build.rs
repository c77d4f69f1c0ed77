//! Digests the sources, so that a client can tell a daemon of another build, also of the same version.

use std::path::Path;
use std::{fs, io};

const SOURCES: [&str; 10] = [
    "Cargo.lock",
    "client/src",
    "daemon/engine/src",
    "daemon/server/src",
    "files/src",
    "mcp-shim/src",
    "platform/src",
    "proto",
    "roslyn-host",
    "src",
];

fn main() -> io::Result<()> {
    let mut digest = blake3::Hasher::new();
    for source in SOURCES {
        println!("cargo:rerun-if-changed={source}");
        add(Path::new(source), &mut digest)?;
    }
    println!("cargo:rustc-env=FUSE_BUILD={}", &digest.finalize().to_hex()[..16]);
    Ok(())
}

fn add(path: &Path, digest: &mut blake3::Hasher) -> io::Result<()> {
    if !path.is_dir() {
        return fs::read(path).map(|bytes| _ = digest.update(&bytes));
    }
    let mut entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    entries.iter().try_for_each(|entry| add(entry, digest))
}
