//! The engine's modules depend on each other in one direction.

#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

use std::fs;
use std::path::{Path, PathBuf};

/// Lowest first. A module may use only those of earlier rows.
const LAYERS: [&str; 13] = [
    "source tokens level formats parsing",
    "facts redaction",
    "csharp",
    "languages",
    "projects reduction",
    "index",
    "graph history solutions",
    "search wiring",
    "snapshot reach",
    "query",
    "edits localize",
    "context test_selection",
    "review",
];

fn sources(path: PathBuf) -> Vec<PathBuf> {
    fs::read_dir(&path).map_or(vec![path], |inner| inner.flat_map(|entry| sources(entry.unwrap().path())).collect())
}

#[test]
fn no_module_uses_one_above_it() {
    let layer_of = |module: &str| LAYERS.iter().position(|row| row.split(' ').any(|name| name == module));
    let used = regex::Regex::new(r"crate::([a-z_]+|\{)").unwrap();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for file in sources(root.clone()).into_iter().filter(|file| *file != root.join("lib.rs")) {
        let own = file.strip_prefix(&root).unwrap().iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        let layer = layer_of(own).unwrap_or_else(|| panic!("{own} has no layer"));
        for found in used.captures_iter(&fs::read_to_string(&file).unwrap()).filter(|found| &found[1] != own) {
            assert!(layer_of(&found[1]).is_some_and(|other| other < layer), "{} uses {}", file.display(), &found[1]);
        }
    }
}
