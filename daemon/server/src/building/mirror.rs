//! A copy of a workspace in the cache, with proposed edits on top.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use fuse_engine::index::Index;
use fuse_engine::paths::{extension_of, folder_of, is_within};
use fuse_engine::projects::{shapes_builds, shapes_projects};
use fuse_engine::source::decode;
use fuse_platform as platform;

use super::files::{Overlay, remove, set_modified, write_as_of, write_if_different};
use super::outside_files::{self, DEEPEST_PROJECT, Named, holds_project};
use super::{git_view, private, pruning, seeding};
use crate::access::relative;

const NEVER_COPIED: [&str; 5] = [".git", ".vs", ".idea", "obj", "node_modules"];
/// What the mirror has of its own, and the next build reuses.
const OWN: [&str; 5] = [".git", "bin", "obj", "artifacts", "node_modules"];
/// An ignored file larger than this is taken for output, not input.
const MAX_IGNORED_BYTES: u64 = 32 << 20;
const MAX_TOTAL_BYTES: u64 = 8 << 30;

type Stamp = (u64, i64);

/// A workspace has a mirror for each, so that no check waits for a test run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    DesignTimeBuilds,
    RealBuilds,
}

pub struct Mirror {
    source: PathBuf,
    purpose: Purpose,
    /// Stands for the root of the file system, so that paths which lead above the workspace still work.
    pub top: PathBuf,
    pub root: PathBuf,
    /// The stamps of both copies of each file that was seen to be equal.
    equal: HashMap<PathBuf, (Stamp, Stamp)>,
    /// What the last sync put there, unlike what builds left. Unknown before the first.
    placed: Option<HashSet<String>>,
    /// The changes that a build would not see by time stamps, such as a deleted import.
    unnoticed: Vec<String>,
    /// By their real paths, the folders beside the workspace that hold projects which it references.
    neighbours: HashMap<PathBuf, Mirror>,
}

/// One pass over the workspace.
struct Pass<'a> {
    index: &'a Index,
    overlay: &'a Overlay,
    /// The mirror is empty, so its files can keep their time stamps.
    is_first: bool,
    total_bytes: u64,
    placed: HashSet<String>,
}

impl Mirror {
    pub fn new(source: &Path, cache: &Path, purpose: Purpose) -> Self {
        let identity = [source.as_os_str().as_encoded_bytes(), &[purpose as u8]].concat();
        // MSBuild reports paths without links in them.
        let cache = dunce::canonicalize(cache).unwrap_or_else(|_| cache.to_owned());
        let top = pruning::mirrors_in(&cache).join(&blake3::hash(&identity).to_hex()[..16]);
        let below: PathBuf = source.components().filter(|part| matches!(part, Component::Normal(_))).collect();
        Self::at(source, top.join(below), top, purpose)
    }

    fn at(source: &Path, root: PathBuf, top: PathBuf, purpose: Purpose) -> Self {
        Self {
            source: source.to_owned(),
            purpose,
            root,
            top,
            neighbours: HashMap::new(),
            equal: HashMap::new(),
            placed: None,
            unnoticed: Vec::new(),
        }
    }

    /// The root of the file system that the workspace is on.
    pub fn drive(&self) -> &Path {
        self.source.ancestors().last().unwrap_or(&self.source)
    }

    pub fn sync(&mut self, index: &Index, overlay: &Overlay) -> io::Result<()> {
        pruning::note_use(&self.top)?;
        let is_first = !self.root.exists();
        fs::create_dir_all(&self.root)?;
        if self.sync_outside_files(index, overlay)? && !is_first {
            self.unnoticed.push("Directory.Build.props".to_owned());
        }
        git_view::sync(&self.source, &self.root)?;
        let mut pass = Pass { index, overlay, is_first, total_bytes: 0, placed: HashSet::new() };
        self.sync_folder("", &mut pass)?;
        for (path, bytes) in overlay {
            let is_unnoticed = match bytes {
                Some(bytes) => {
                    write_if_different(&self.root.join(path), &self.redirected(path, bytes.clone()))?
                        && extension_of(path) == "rsp"
                }
                None => is_first,
            };
            self.unnoticed.extend(is_unnoticed.then(|| path.clone()));
            pass.placed.insert(path.clone());
        }
        self.placed = Some(pass.placed);
        self.force_recompiling(index)
    }

    /// True if a setting above the workspace changed.
    fn sync_outside_files(&mut self, index: &Index, overlay: &Overlay) -> io::Result<bool> {
        let mut named = Named::default();
        index
            .files
            .values()
            .filter(|file| shapes_projects(&file.path))
            .for_each(|file| named.add(file.text().as_str()));
        let proposed = overlay.iter().filter(|(path, _)| shapes_projects(path)).filter_map(|(_, bytes)| bytes.as_ref());
        proposed.for_each(|bytes| named.add(&decode(bytes)));
        self.neighbours.values().for_each(|neighbour| neighbour.add_names(&mut named));
        let (mut has_changed, mut synced) = (false, HashSet::new());
        // A neighbour's projects may reference those of another.
        loop {
            let found = outside_files::copy(&self.source, &self.root, &self.top, &mut named)?;
            has_changed |= found.has_changed_setting;
            let new: Vec<_> = found.with_projects.into_iter().filter(|(real, _)| synced.insert(real.clone())).collect();
            if new.is_empty() {
                return Ok(has_changed);
            }
            for (real, copy) in new {
                let neighbour = self.neighbours.entry(real.clone());
                let neighbour = neighbour.or_insert_with(|| Self::at(&real, copy, self.top.clone(), self.purpose));
                neighbour.sync_as_neighbour()?;
                neighbour.add_names(&mut named);
            }
        }
    }

    fn sync_as_neighbour(&mut self) -> io::Result<()> {
        let (index, overlay, is_first) = (&Index::default(), &Overlay::new(), !self.root.exists());
        fs::create_dir_all(&self.root)?;
        git_view::sync(&self.source, &self.root)?;
        let mut pass = Pass { index, overlay, is_first, total_bytes: 0, placed: HashSet::new() };
        self.sync_folder("", &mut pass)?;
        self.unnoticed.clear();
        self.placed = Some(pass.placed);
        Ok(())
    }

    fn add_names(&self, named: &mut Named) {
        let files = self.placed.iter().flatten().filter(|path| shapes_projects(path));
        files.filter_map(|path| fs::read(self.root.join(path)).ok()).for_each(|bytes| named.add(&decode(&bytes)));
    }

    /// An MSBuild file that spells out the workspace's path would lead a build back into it.
    fn redirected(&self, path: &str, bytes: Vec<u8>) -> Vec<u8> {
        let [real, mirrored] =
            [&self.source, &self.root].map(|root| format!("{}{}", root.display(), std::path::MAIN_SEPARATOR));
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

    /// Text from a build, with the workspace's own paths.
    pub fn unmirrored(&self, text: &str) -> String {
        let real = dunce::canonicalize(&self.root).unwrap_or_else(|_| self.root.clone());
        [&real, &self.root].iter().fold(text.to_owned(), |text, root| {
            text.replace(&format!("{}{}", root.display(), std::path::MAIN_SEPARATOR), "")
        })
    }

    /// A project file that is newer than its outputs has them made again.
    fn force_recompiling(&mut self, index: &Index) -> io::Result<()> {
        self.unnoticed.retain(|path| extension_of(path) != "cs" && self.purpose == Purpose::RealBuilds);
        if self.unnoticed.is_empty() {
            return Ok(());
        }
        let msbuild_files = index.files.values().filter(|file| shapes_projects(&file.path));
        let reading_afar: Vec<_> =
            msbuild_files.filter(|file| file.text().as_str().contains("AdditionalFiles")).collect();
        for project in &index.projects.all {
            let reads_afar =
                reading_afar.iter().any(|file| file.path == project.path || !file.path.ends_with(".csproj"));
            let is_affected = |path: &String| match &*extension_of(path) {
                "props" | "targets" => true,
                "csproj" => false,
                _ if shapes_builds(path) => project.touches(folder_of(path)),
                _ => reads_afar || is_within(path, project.folder()),
            };
            let file = self.root.join(&*project.path);
            if self.unnoticed.iter().any(is_affected) && file.is_file() {
                set_modified(&file, SystemTime::now())?;
            }
        }
        self.unnoticed.clear();
        Ok(())
    }

    fn sync_folder(&mut self, folder: &str, pass: &mut Pass) -> io::Result<()> {
        let path_of = |name: &OsString| [folder, &name.to_string_lossy()].join("/").trim_start_matches('/').to_owned();
        let entries = fs::read_dir(self.source.join(folder)).into_iter().flatten().flatten();
        let entries: Vec<_> = entries.filter_map(|entry| Some((entry.file_name(), self.kind_of(&entry)?))).collect();
        let holds_output = entries.iter().any(|(name, _)| name == "obj" || name.to_string_lossy().ends_with("proj"));
        let mut wanted = HashSet::new();
        for (name, found) in entries {
            let path = path_of(&name);
            let (from, to) = (self.source.join(&path), self.root.join(&path));
            // Compiled tests hold their sources' real paths, beside which they may write snapshots.
            let is_of_tests =
                || pass.index.projects.owners_of(&path).iter().any(|&id| pass.index.projects.all[id].is_test);
            if name == "obj" && pass.is_first && self.purpose == Purpose::RealBuilds && !is_of_tests() {
                seeding::seed(&from, &to, (&self.source, &self.root))?;
            }
            let is_output = NEVER_COPIED.iter().any(|never| name == *never)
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
            if fs::symlink_metadata(&to).is_ok_and(|there| there.file_type() != found.file_type() || there.is_symlink())
            {
                remove(&to)?;
            }
            if found.is_dir() && is_sdk(&from) && !pass.overlay.keys().any(|edited| is_within(edited, &path)) {
                // The repository's own SDK is large, and a build only reads it.
                platform::link(&from, &to)?;
            } else if found.is_dir() {
                fs::create_dir_all(&to)?;
                self.sync_folder(&path, pass)?;
            } else if let Some(target) = found.is_symlink().then(|| dunce::canonicalize(&from).ok()).flatten() {
                platform::link(&relative(&target, &self.source).map_or(target, |inside| self.root.join(inside)), &to)?;
            } else if found.is_file() {
                self.sync_file(&path, &found, pass)?;
            }
            pass.placed.insert(path);
            wanted.insert(name);
        }
        for name in fs::read_dir(self.root.join(folder))?.flatten().map(|entry| entry.file_name()) {
            let path = path_of(&name);
            let is_kept = wanted.contains(&name) || OWN.iter().any(|own| name == *own);
            if !is_kept && !matches!(pass.overlay.get(&path), Some(Some(_))) {
                remove(&self.root.join(&path))?;
                let was_placed = |placed: &HashSet<String>| placed.iter().any(|known| is_within(known, &path));
                self.unnoticed.extend(self.placed.as_ref().is_none_or(was_placed).then_some(path));
            }
        }
        Ok(())
    }

    /// A link to projects outside the workspace counts as their folder, since a build would write through it.
    fn kind_of(&self, entry: &fs::DirEntry) -> Option<Metadata> {
        let found = entry.metadata().ok()?;
        let target = found.is_symlink().then(|| dunce::canonicalize(entry.path()).ok()).flatten();
        let is_outside = |target: &PathBuf| {
            let is_around = |inner: &Path| dunce::canonicalize(inner).is_ok_and(|inner| inner.starts_with(target));
            !target.starts_with(&self.source)
                && !is_around(&self.source)
                && !entry.path().parent().is_some_and(is_around)
        };
        match target.filter(|target| is_outside(target) && holds_project(target, DEEPEST_PROJECT)) {
            Some(target) => fs::metadata(target).ok(),
            None => Some(found),
        }
    }

    fn sync_file(&mut self, path: &str, found: &Metadata, pass: &mut Pass) -> io::Result<()> {
        pass.total_bytes += found.len();
        if pass.total_bytes > MAX_TOTAL_BYTES {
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
        let bytes = self.redirected(path, bytes);
        if pass.is_first {
            // Read after the bytes, so that a save in between counts as newer than any output.
            write_as_of(&to, &bytes, fs::metadata(self.source.join(path))?.modified()?)?;
        } else if write_if_different(&to, &bytes)? && extension_of(path) == "rsp" {
            self.unnoticed.push(path.to_owned());
        }
        platform::copy_executable_bits(found, &to)?;
        if crate::stamps::is_settled(found) {
            self.equal.insert(to.clone(), (stamp(found), stamp(&fs::metadata(to)?)));
        }
        Ok(())
    }
}

fn is_sdk(folder: &Path) -> bool {
    folder.join(platform::executable("dotnet")).is_file() && folder.join("sdk").is_dir()
}
