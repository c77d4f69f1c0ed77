//! Writes a file that other programs read.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use fuse_proto::platform;

/// Gives a file new content all at once, and keeps its owner and mode.
pub fn replace(file: &Path, content: &[u8]) -> io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    fs::create_dir_all(folder)?;
    let original = fs::metadata(file).ok();
    // Renaming would get past the flag.
    if original.as_ref().is_some_and(|original| original.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    let mut builder = tempfile::Builder::new();
    let mut staged = match &original {
        Some(original) => {
            let staged = builder.prefix(".fuse-").tempfile_in(folder)?;
            platform::copy_owner(original, staged.as_file());
            staged.as_file().set_permissions(original.permissions())?;
            staged
        }
        // With the usual mode, where a temporary file's is private.
        None => builder.prefix(".fuse-").make_in(folder, |path| fs::File::create_new(path))?,
    };
    staged.write_all(content)?;
    staged.as_file().sync_all()?;
    staged.persist(file).map(drop).map_err(|failed| failed.error)
}
