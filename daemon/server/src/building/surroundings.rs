//! What a build finds above the workspace: settings that MSBuild searches upward for, and paths that projects name.

use std::collections::HashSet;
use std::path::Path;
use std::{fs, io};

use fuse_engine::index::Index;
use fuse_engine::paths::extension_of;
use fuse_engine::projects::shapes_projects;
use fuse_engine::source::decode;
use fuse_proto::platform;

use super::files::{Overlay, remove, set_modified, write_if_different};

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

/// Copies those settings to each folder between `root` and `top`, and links what project files name. True if a setting changed.
pub fn copy(source: &Path, root: &Path, top: &Path, index: &Index, overlay: &Overlay) -> io::Result<bool> {
    let on_disk =
        index.files.values().filter(|file| shapes_projects(&file.path)).map(|file| file.text().as_str().to_owned());
    let proposed =
        overlay.iter().filter(|(path, _)| shapes_projects(path)).filter_map(|(_, bytes)| bytes.as_deref().map(decode));
    let mut named: HashSet<_> = on_disk.chain(proposed).flat_map(|text| names_after_parent(&text)).collect();
    let mut has_changed = false;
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
        for stale in fs::read_dir(mirrored)?.flatten().filter(|entry| Some(&*entry.file_name()) != inner.file_name()) {
            if settings.iter().all(|setting| setting.file_name() != stale.file_name()) {
                has_changed |= !stale.file_type()?.is_symlink();
                remove(&stale.path())?;
            }
        }
        for (entry, bytes) in settings.iter().filter_map(|entry| Some((entry, fs::read(entry.path()).ok()?))) {
            let copy = mirrored.join(entry.file_name());
            if write_if_different(&copy, &bytes)? {
                has_changed = true;
                set_modified(&copy, entry.metadata()?.modified()?)?;
            }
            named.extend(decode(&bytes).split(['/', '\\', '"', '<', '>', ')', ';']).map(str::to_owned));
        }
        for entry in others.iter().filter(|entry| named.contains(&*entry.file_name().to_string_lossy())) {
            platform::link(&entry.path(), &mirrored.join(entry.file_name()))?;
        }
    }
    Ok(has_changed)
}

/// The parts of paths that follow `..` or a property, either of which may lead out of the workspace.
fn names_after_parent(text: &str) -> Vec<String> {
    let parts: Vec<_> = text.split(['/', '\\', '"', '<', '>', ';', ')']).filter(|part| !part.is_empty()).collect();
    let leads_out = |part: &str| part.ends_with("..") || part.contains("$(");
    parts.windows(2).filter(|pair| leads_out(pair[0])).map(|pair| pair[1].to_owned()).collect()
}
