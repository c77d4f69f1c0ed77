//! Starts a new mirror from what the user has compiled, so that its first build is as incremental as theirs.

use std::path::Path;
use std::{fs, io};

use fuse_files::paths::extension_of;

use super::files::write_as_of;

/// Enough for the compiler to be skipped. The other caches hold paths that could lead a build out of the mirror.
const COMPILED: [&str; 4] = ["dll", "pdb", "xml", "resources"];
const GENERATED: [&str; 4] = ["cs", "editorconfig", "props", "targets"];
const LARGEST_DIGEST_BYTES: u64 = 100;
const LARGEST_BYTES: u64 = 64 << 20;

/// Copies an `obj` folder with its time stamps. `roots` are the workspace's and the mirror's.
pub fn seed(from: &Path, to: &Path, roots: (&Path, &Path)) -> io::Result<()> {
    for entry in fs::read_dir(from).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let found = entry.metadata()?;
        if found.is_dir() {
            seed(&entry.path(), &to.join(&name), roots)?;
        }
        let extension = extension_of(&name);
        let is_text = GENERATED.contains(&&*extension) || name.ends_with(".sourcelink.json");
        let is_digest = extension == "cache" && found.len() <= LARGEST_DIGEST_BYTES;
        if !found.is_file() || found.len() > LARGEST_BYTES || !(is_text || is_digest || COMPILED.contains(&&*extension))
        {
            continue;
        }
        // A build of the user's may be running.
        let Ok(mut bytes) = fs::read(entry.path()) else { continue };
        if is_text && let Ok(text) = str::from_utf8(&bytes) {
            bytes = text.replace(&*roots.0.to_string_lossy(), &roots.1.to_string_lossy()).into_bytes();
        }
        // `mirror.props` keeps that digest under a name of its own.
        let name = name.replace(".CoreCompileInputs.cache", ".FuseCompileInputs.cache");
        write_as_of(&to.join(name), &bytes, found.modified()?)?;
    }
    Ok(())
}
