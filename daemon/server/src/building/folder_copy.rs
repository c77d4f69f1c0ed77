//! Keeps the copy of one folder equal to it, apart from what builds write.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use fuse_engine::index::Index;
use fuse_files::kinds::{OUTPUT_FOLDERS, TOOL_FOLDERS, is_build_input, is_settings, shapes_projects};
use fuse_files::paths::{extension_of, is_within};
use fuse_platform::{self as platform, FileStamp, NAMES_ARE_LOOSE};

use super::files::{Overlay, link, long_ago, remove, write_as_of, write_if_different};
use super::{Purpose, git_view, outside_files, private, seeding};
use crate::access::relative;

/// Marks a project's folder as a copy, for `mirror.props` and the loader.
pub const COPY_MARK: &str = ".fuse-copy";
/// An ignored file larger than this is taken for output, not input.
const MAX_IGNORED_BYTES: u64 = 32 << 20;
const MAX_TOTAL_BYTES: u64 = 8 << 30;
const DEEPEST_PROJECT: usize = 4;

pub struct FolderCopy {
    pub source: PathBuf,
    pub root: PathBuf,
    top: PathBuf,
    purpose: Purpose,
    /// The stamps of both copies of each file that was seen to be equal.
    equal: HashMap<PathBuf, (FileStamp, FileStamp)>,
    /// What the last sync put there, unlike what builds left. Unknown before the first.
    pub placed: Option<HashSet<String>>,
    /// The changes that a build would not see by time stamps, such as a deleted import.
    pub unnoticed: Vec<String>,
    /// The copies that were written or removed, and `.git` if the commit or a tag has changed.
    pub changed: Vec<PathBuf>,
}

/// One pass over the folder.
struct Pass<'a> {
    index: &'a Index,
    overlay: &'a Overlay,
    /// A folder that has a copy of its own, should it lie inside.
    apart: &'a Path,
    /// The copy is empty, so its files can keep their time stamps.
    is_first: bool,
    total_bytes: u64,
    placed: HashSet<String>,
}

impl FolderCopy {
    pub fn new(source: &Path, top: &Path, purpose: Purpose) -> Self {
        Self {
            source: source.to_owned(),
            root: outside_files::below(top, source),
            top: top.to_owned(),
            purpose,
            equal: HashMap::new(),
            placed: None,
            unnoticed: Vec::new(),
            changed: Vec::new(),
        }
    }

    pub fn sync(&mut self, index: &Index, overlay: &Overlay, workspace: &Path) -> io::Result<()> {
        let is_first = !self.root.exists();
        fs::create_dir_all(&self.root)?;
        if git_view::sync(&self.source, &self.root)? {
            self.changed.push(self.root.join(".git"));
        }
        let mut pass = Pass { index, overlay, apart: workspace, is_first, total_bytes: 0, placed: HashSet::new() };
        self.sync_folder("", &mut pass)?;
        for (path, bytes) in overlay {
            match bytes {
                Some(bytes) => self.write(path, &self.redirected(path, bytes.clone()))?,
                None if is_first => self.unnoticed.push(path.clone()),
                None => {}
            }
            pass.placed.insert(path.clone());
        }
        self.placed = Some(pass.placed);
        Ok(())
    }

    fn write(&mut self, path: &str, bytes: &[u8]) -> io::Result<()> {
        if write_if_different(&self.root.join(path), bytes)? {
            self.changed.push(self.root.join(path));
            if extension_of(path) == "rsp" {
                self.unnoticed.push(path.to_owned());
            }
        }
        Ok(())
    }

    /// Whether it is the class that a build writes beside a feature file. The user's copy may be outdated.
    fn is_code_behind(&self, path: &str, overlay: &Overlay) -> bool {
        let Some(feature) = path.strip_suffix(".cs").filter(|rest| rest.ends_with(".feature")) else { return false };
        overlay.get(feature).map_or_else(|| self.source.join(feature).exists(), Option::is_some)
    }

    /// An MSBuild file that spells out the workspace's path would lead a build back into it.
    fn redirected(&self, path: &str, bytes: Vec<u8>) -> Vec<u8> {
        let [real, mirrored] = [&self.source, &self.root].map(|root| format!("{}{}", root.display(), MAIN_SEPARATOR));
        let Some(text) = str::from_utf8(&bytes).ok().filter(|text| shapes_projects(path) && text.contains(&real))
        else {
            return bytes;
        };
        let mut redirected = String::new();
        for (position, part) in text.split(&real).enumerate() {
            // Elsewhere it is only the end of a longer path.
            let starts_path = redirected.ends_with(['"', '\'', '>', ';', ' ', '=']);
            redirected.extend([
                if position == 0 {
                    ""
                } else if starts_path {
                    &mirrored
                } else {
                    &real
                },
                part,
            ]);
        }
        redirected.into_bytes()
    }

    fn sync_folder(&mut self, folder: &str, pass: &mut Pass) -> io::Result<()> {
        let path_of = |name: &OsString| [folder, &name.to_string_lossy()].join("/").trim_start_matches('/').to_owned();
        let entries = fs::read_dir(self.source.join(folder)).into_iter().flatten().flatten();
        let entries: Vec<_> = entries.filter_map(|entry| Some((entry.file_name(), self.kind_of(&entry)?))).collect();
        let holds_output = entries.iter().any(|(name, _)| name == "obj" || name.to_string_lossy().ends_with("proj"));
        if NAMES_ARE_LOOSE {
            // A copy under an earlier spelling would be written to now, and removed as unwanted afterwards.
            let listed: HashSet<_> = entries.iter().map(|(name, _)| name).collect();
            for name in self.names_in(folder)?.into_iter().filter(|name| !listed.contains(name)) {
                if fs::symlink_metadata(self.source.join(path_of(&name))).is_ok() {
                    self.remove_copy(path_of(&name))?;
                }
            }
        }
        let mut wanted = HashSet::new();
        for (name, found) in entries {
            let path = path_of(&name);
            let from = self.source.join(&path);
            let to = self.root.join(&path);
            if from == pass.apart {
                wanted.insert(name);
                continue;
            }
            // What the user has compiled holds the real paths of its sources, beside which a test may write.
            if name == "obj" && pass.is_first && self.purpose == Purpose::RealBuilds {
                seeding::seed(&from, &to, (&self.source, &self.root))?;
            }
            let is_output = TOOL_FOLDERS.iter().any(|folder| name == *folder)
                || name == "obj"
                || (name == "bin" && holds_output && pass.index.files_within(&path).next().is_none())
                || self.top.starts_with(&from)
                || (found.is_dir() && from.join("CACHEDIR.TAG").exists());
            if is_output
                || pass.overlay.contains_key(&path)
                || (!found.is_dir() && private::is_withheld(&path, pass.index, pass.overlay, self.purpose))
                || (found.len() > MAX_IGNORED_BYTES && pass.index.file(&path).is_none())
            {
                continue;
            }
            let old_link = fs::read_link(&to).ok();
            if fs::symlink_metadata(&to).is_ok_and(|there| there.file_type() != found.file_type() || there.is_symlink())
            {
                remove(&to)?;
            }
            if found.is_dir() && is_sdk(&from) && !pass.overlay.keys().any(|edited| is_within(edited, &path)) {
                // The repository's own SDK is large, and a build only reads it.
                platform::link_folder(&from, &to)?;
            } else if found.is_dir() {
                fs::create_dir_all(&to)?;
                self.sync_folder(&path, pass)?;
            } else if let Some(target) = found.is_symlink().then(|| platform::canonical(&from).ok()).flatten() {
                link(&from, &relative(&target, &self.source).map_or(target, |inside| self.root.join(inside)), &to)?;
            } else if found.is_file() && self.is_code_behind(&path, pass.overlay) {
                self.offer_code_behind(&from, &to)?;
            } else if found.is_file() {
                self.sync_file(&path, &found, pass)?;
            }
            if (old_link.is_some() || found.is_symlink()) && old_link != fs::read_link(&to).ok() {
                self.changed.push(to);
            }
            pass.placed.insert(path);
            wanted.insert(name);
        }
        for name in self.names_in(folder)? {
            let path = path_of(&name);
            let is_kept = wanted.contains(&name) || is_mirrors_own(&name) || self.is_code_behind(&path, pass.overlay);
            if !is_kept && !matches!(pass.overlay.get(&path), Some(Some(_))) {
                self.remove_copy(path)?;
            }
        }
        Ok(())
    }

    fn names_in(&self, folder: &str) -> io::Result<Vec<OsString>> {
        Ok(fs::read_dir(self.root.join(folder))?.flatten().map(|entry| entry.file_name()).collect())
    }

    fn remove_copy(&mut self, path: String) -> io::Result<()> {
        remove(&self.root.join(&path))?;
        let placed: Vec<_> = self.placed.iter().flatten().filter(|known| is_within(known, &path)).collect();
        self.changed.extend(placed.iter().map(|known| self.root.join(known)));
        if self.placed.is_none() || !placed.is_empty() {
            self.unnoticed.push(path);
        }
        Ok(())
    }

    /// A link to projects outside the workspace counts as their folder, since a build would write through it.
    fn kind_of(&self, entry: &fs::DirEntry) -> Option<Metadata> {
        let found = entry.metadata().ok()?;
        let target = found.is_symlink().then(|| platform::canonical(entry.path()).ok()).flatten();
        let is_outside = |target: &PathBuf| {
            let is_around = |inner: &Path| platform::canonical(inner).is_ok_and(|inner| inner.starts_with(target));
            !target.starts_with(&self.source)
                && !is_around(&self.source)
                && !entry.path().parent().is_some_and(is_around)
        };
        match target.filter(|target| is_outside(target) && holds_project(target, DEEPEST_PROJECT)) {
            Some(target) => fs::metadata(target).ok(),
            None => Some(found),
        }
    }

    /// As older than its feature, so that a build which can write it does. What a build wrote stays.
    fn offer_code_behind(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        if !fs::metadata(to).and_then(|there| there.modified()).is_ok_and(|time| time > long_ago()) {
            let bytes = fs::read(from)?;
            if fs::read(to).ok().as_ref() != Some(&bytes) {
                write_as_of(to, &bytes, long_ago())?;
                self.changed.push(to.with_extension(""));
                self.unnoticed.push("Directory.Build.props".to_owned());
            }
        }
        Ok(())
    }

    fn sync_file(&mut self, path: &str, found: &Metadata, pass: &mut Pass) -> io::Result<()> {
        pass.total_bytes += found.len();
        if pass.total_bytes > MAX_TOTAL_BYTES {
            return Err(io::Error::other(format!(
                "the workspace holds over {} GiB, ignored files included",
                MAX_TOTAL_BYTES >> 30
            )));
        }
        let stamp = FileStamp::of(&self.source.join(path), found);
        let to = self.root.join(path);
        if FileStamp::read(&to).is_ok_and(|there| self.equal.get(&to) == Some(&(stamp, there))) {
            return Ok(());
        }
        let read = || fs::read(self.source.join(path));
        // Other files, such as a database, may be held for hours.
        let is_needed = is_build_input(path) || is_settings(path);
        let (bytes, is_readable) = match if is_needed { platform::patiently(read) } else { read() } {
            Ok(bytes) => (self.redirected(path, bytes), true),
            // A build fails if it needs such a file, but would not miss it if it were left out.
            Err(error) if cfg!(unix) && error.kind() == io::ErrorKind::PermissionDenied => (Vec::new(), false),
            Err(error) if is_needed && error.kind() != io::ErrorKind::NotFound => {
                return Err(io::Error::other(format!("{path}: {error}")));
            }
            Err(_) if to.exists() => return self.remove_copy(path.to_owned()),
            Err(_) => return Ok(()),
        };
        if pass.is_first {
            // Read after the bytes, so that a save in between counts as newer than any output.
            write_as_of(&to, &bytes, fs::metadata(self.source.join(path))?.modified()?)?;
        } else {
            self.write(path, &bytes)?;
        }
        platform::copy_access(is_readable.then_some(found), &to)?;
        if crate::stamps::is_settled(stamp) {
            self.equal.insert(to.clone(), (stamp, FileStamp::read(&to)?));
        }
        Ok(())
    }
}

fn is_sdk(folder: &Path) -> bool {
    folder.join(platform::executable("dotnet")).is_file() && folder.join("sdk").is_dir()
}

/// What the mirror has of its own, and the next build reuses.
fn is_mirrors_own(name: &OsString) -> bool {
    TOOL_FOLDERS.iter().chain(&OUTPUT_FOLDERS).chain(&["artifacts", COPY_MARK]).any(|own| name == *own)
}

fn holds_project(folder: &Path, depth: usize) -> bool {
    fs::read_dir(folder).into_iter().flatten().flatten().any(|entry| match entry.file_type() {
        Ok(kind) if kind.is_dir() => depth > 0 && holds_project(&entry.path(), depth - 1),
        _ => entry.file_name().to_string_lossy().ends_with("proj"),
    })
}
