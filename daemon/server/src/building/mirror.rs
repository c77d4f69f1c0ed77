//! A copy of a workspace in the cache, with proposed edits on top.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use fuse_engine::index::Index;
use fuse_engine::paths::extension_of;
use fuse_engine::projects::shapes_builds;
use fuse_proto::platform;

use super::files::{Overlay, remove, write_if_different};
use super::{pruning, surroundings};
use crate::access::relative;

const NEVER_COPIED: [&str; 5] = [".git", ".vs", ".idea", "obj", "node_modules"];
/// What the mirror's own builds leave, and the next one reuses.
const OUTPUT: [&str; 4] = ["bin", "obj", "artifacts", "node_modules"];
/// An ignored file larger than this is taken for output, not input.
const MAX_IGNORED_BYTES: u64 = 32 << 20;
const MAX_TOTAL_BYTES: u64 = 8 << 30;

type Stamp = (u64, i64);

pub struct Mirror {
    source: PathBuf,
    /// Stands for the root of the file system, so that paths which lead above the workspace still work.
    top: PathBuf,
    pub root: PathBuf,
    /// The stamps of both copies of each file that was seen to be equal.
    equal: HashMap<PathBuf, (Stamp, Stamp)>,
    total_bytes: u64,
    /// A build notices a changed source by its time stamp, but not a deleted import or a changed response file.
    must_recompile: bool,
}

impl Mirror {
    pub fn new(source: &Path, cache: &Path) -> Self {
        let top = pruning::mirrors_in(cache).join(&blake3::hash(source.as_os_str().as_encoded_bytes()).to_hex()[..16]);
        let below: PathBuf = source.components().filter(|part| matches!(part, Component::Normal(_))).collect();
        Self {
            source: source.to_owned(),
            root: top.join(below),
            top,
            equal: HashMap::new(),
            total_bytes: 0,
            must_recompile: false,
        }
    }

    pub fn sync(&mut self, index: &Index, overlay: &Overlay) -> io::Result<()> {
        pruning::note_use(&self.top)?;
        fs::create_dir_all(&self.root)?;
        self.total_bytes = 0;
        self.must_recompile |= surroundings::copy(&self.source, &self.root, &self.top, index, overlay)?;
        self.sync_folder("", index, overlay)?;
        for (path, bytes) in overlay.iter().filter_map(|(path, bytes)| Some((path, bytes.as_ref()?))) {
            self.must_recompile |= write_if_different(&self.root.join(path), bytes)? && goes_unnoticed(path);
        }
        if self.must_recompile {
            for project in
                index.projects.all.iter().map(|project| self.root.join(&*project.path)).filter(|path| path.is_file())
            {
                File::options().append(true).open(project)?.set_modified(SystemTime::now())?;
            }
        }
        self.must_recompile = false;
        Ok(())
    }

    /// Text from a build, with the workspace's own paths.
    pub fn unmirrored(&self, text: &str) -> String {
        let real = dunce::canonicalize(&self.root).unwrap_or_else(|_| self.root.clone());
        [&real, &self.root].iter().fold(text.to_owned(), |text, root| {
            text.replace(&format!("{}{}", root.display(), std::path::MAIN_SEPARATOR), "")
        })
    }

    fn sync_folder(&mut self, folder: &str, index: &Index, overlay: &Overlay) -> io::Result<()> {
        let path_of = |name: &OsString| [folder, &name.to_string_lossy()].join("/").trim_start_matches('/').to_owned();
        let entries = fs::read_dir(self.source.join(folder)).into_iter().flatten().flatten();
        let entries: Vec<_> = entries.filter_map(|entry| Some((entry.file_name(), entry.metadata().ok()?))).collect();
        let holds_output = entries.iter().any(|(name, _)| name == "obj" || name.to_string_lossy().ends_with("proj"));
        let mut wanted = HashSet::new();
        for (name, found) in entries {
            let path = path_of(&name);
            let (from, to) = (self.source.join(&path), self.root.join(&path));
            let is_output = NEVER_COPIED.iter().any(|never| name == *never)
                || (name == "bin" && holds_output)
                || self.top.starts_with(&from)
                || from.join("CACHEDIR.TAG").exists();
            if is_output
                || overlay.contains_key(&path)
                || (found.len() > MAX_IGNORED_BYTES && index.file(&path).is_none())
            {
                continue;
            }
            if fs::symlink_metadata(&to).is_ok_and(|there| there.file_type() != found.file_type() || there.is_symlink())
            {
                remove(&to)?;
            }
            if found.is_dir() {
                fs::create_dir_all(&to)?;
                self.sync_folder(&path, index, overlay)?;
            } else if let Some(target) = found.is_symlink().then(|| dunce::canonicalize(&from).ok()).flatten() {
                platform::link(&relative(&target, &self.source).map_or(target, |inside| self.root.join(inside)), &to)?;
            } else if found.is_file() {
                self.sync_file(&path, &found)?;
            }
            wanted.insert(name);
        }
        for name in fs::read_dir(self.root.join(folder))?.flatten().map(|entry| entry.file_name()) {
            let path = path_of(&name);
            if !wanted.contains(&name)
                && !OUTPUT.iter().any(|output| name == *output)
                && !matches!(overlay.get(&path), Some(Some(_)))
            {
                self.must_recompile |= extension_of(&path) != "cs";
                remove(&self.root.join(path))?;
            }
        }
        Ok(())
    }

    fn sync_file(&mut self, path: &str, found: &Metadata) -> io::Result<()> {
        self.total_bytes += found.len();
        if self.total_bytes > MAX_TOTAL_BYTES {
            return Err(io::Error::other(format!(
                "the workspace holds over {} GiB, ignored files included",
                MAX_TOTAL_BYTES >> 30
            )));
        }
        let (stamp, to) = (|file: &Metadata| (file.len(), platform::change_stamp(file)), self.root.join(path));
        if fs::metadata(&to).is_ok_and(|there| self.equal.get(&to) == Some(&(stamp(found), stamp(&there)))) {
            return Ok(());
        }
        // What cannot be read here could not be by a build either.
        let Ok(bytes) = fs::read(self.source.join(path)) else { return Ok(()) };
        self.must_recompile |= write_if_different(&to, &bytes)? && goes_unnoticed(path);
        platform::copy_executable_bits(found, &to)?;
        if crate::stamps::is_settled(found) {
            self.equal.insert(to.clone(), (stamp(found), stamp(&fs::metadata(to)?)));
        }
        Ok(())
    }
}

/// A build sees a changed project file by itself.
fn goes_unnoticed(path: &str) -> bool {
    shapes_builds(path) && extension_of(path) != "csproj"
}
