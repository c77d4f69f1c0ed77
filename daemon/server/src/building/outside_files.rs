//! What a build finds above the workspace: settings that MSBuild searches upward for, and paths that projects name.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use fuse_engine::paths::extension_of;
use fuse_engine::source::decode;
use fuse_platform as platform;

use super::files::{remove, set_modified, write_if_different};

const SEARCHED_UPWARD: [&str; 8] = [
    "directory.build.props",
    "directory.build.targets",
    "directory.build.rsp",
    "directory.packages.props",
    "global.json",
    "nuget.config",
    ".editorconfig",
    ".globalconfig",
];

pub const DEEPEST_PROJECT: usize = 4;

/// What MSBuild files may name outside the workspace.
#[derive(Default)]
pub struct Named {
    /// The parts of paths that follow `..` or a property, either of which may lead out.
    anything: HashSet<String>,
    /// Those of them in the path of a project, which a build would write into.
    holding_projects: HashSet<String>,
}

pub struct OutsideFiles {
    pub has_changed_setting: bool,
    /// The folders that must be copied, each with its place in the mirror.
    pub with_projects: Vec<(PathBuf, PathBuf)>,
}

impl Named {
    pub fn add(&mut self, text: &str) {
        for path in text.split(['"', '\'', '<', '>', ';']) {
            let parts: Vec<_> = path.split(['/', '\\', ')']).filter(|part| !part.is_empty()).collect();
            let leads_out = |part: &str| part.ends_with("..") || part.contains("$(");
            for name in parts.windows(2).filter(|pair| leads_out(pair[0])).map(|pair| pair[1]) {
                self.anything.insert(name.to_owned());
                self.holding_projects.extend(path.ends_with("proj").then(|| name.to_owned()));
            }
        }
    }
}

/// Copies those settings to each folder between `root` and `top`, and links what is named and holds no project.
pub fn copy(source: &Path, root: &Path, top: &Path, named: &mut Named) -> io::Result<OutsideFiles> {
    let mut found = OutsideFiles { has_changed_setting: false, with_projects: Vec::new() };
    let levels = source
        .ancestors()
        .zip(source.ancestors().skip(1))
        .zip(root.ancestors().skip(1).take_while(|above| above.starts_with(top)));
    for ((inner, real), mirrored) in levels {
        let entries = fs::read_dir(real).into_iter().flatten().flatten().filter(|entry| entry.path() != inner);
        let (settings, others): (Vec<_>, Vec<_>) = entries.partition(|entry| {
            let name = entry.file_name().to_string_lossy().to_lowercase();
            SEARCHED_UPWARD.contains(&&*name) || ["props", "targets"].contains(&&*extension_of(&name))
        });
        for (entry, bytes) in settings.iter().filter_map(|entry| Some((entry, fs::read(entry.path()).ok()?))) {
            let copy = mirrored.join(entry.file_name());
            if write_if_different(&copy, &bytes)? {
                found.has_changed_setting = true;
                set_modified(&copy, entry.metadata()?.modified()?)?;
            }
            named.add(&decode(&bytes));
            named.anything.extend(decode(&bytes).split(['/', '\\', '"', '<', '>', ')', ';']).map(str::to_owned));
        }
        let is_among =
            |names: &HashSet<String>, entry: &fs::DirEntry| names.contains(&*entry.file_name().to_string_lossy());
        let (copied, linked): (Vec<_>, Vec<_>) =
            others.iter().filter(|entry| is_among(&named.anything, entry)).partition(|entry| {
                is_among(&named.holding_projects, entry) && holds_project(&entry.path(), DEEPEST_PROJECT)
            });
        for stale in fs::read_dir(mirrored)?.flatten().filter(|entry| Some(&*entry.file_name()) != inner.file_name()) {
            let is_link = stale.file_type()?.is_symlink();
            if is_link
                || settings.iter().chain(copied.iter().copied()).all(|kept| kept.file_name() != stale.file_name())
            {
                found.has_changed_setting |= stale.file_type()?.is_file();
                remove(&stale.path())?;
            }
        }
        linked.iter().try_for_each(|entry| platform::link(&entry.path(), &mirrored.join(entry.file_name())))?;
        found.with_projects.extend(copied.iter().map(|entry| (entry.path(), mirrored.join(entry.file_name()))));
    }
    Ok(found)
}

/// A name that is only spelled like a project's folder may be that of `/usr`, which must not be copied.
pub fn holds_project(folder: &Path, depth: usize) -> bool {
    fs::read_dir(folder).into_iter().flatten().flatten().any(|entry| match entry.file_type() {
        Ok(kind) if kind.is_dir() => depth > 0 && holds_project(&entry.path(), depth - 1),
        _ => entry.file_name().to_string_lossy().ends_with("proj"),
    })
}
