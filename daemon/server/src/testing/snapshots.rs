//! The `.received` files that failed snapshot tests leave in the mirror.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use fuse_files::kinds::{OUTPUT_FOLDERS, TOOL_FOLDERS};
use regex::Regex;
use serde::Serialize;

use crate::building::Mirror;

const MOST_SNAPSHOTS: usize = 1_000;

#[derive(Serialize)]
pub struct Snapshot {
    /// The file of the workspace that the test compares with.
    pub path: String,
    /// What the test got, in the cache until the next run.
    pub received: PathBuf,
}

/// Moves them to `kept`, since the mirror's next update would remove them.
pub fn collect(mirror: &Mirror, folders: &[&str], since: SystemTime, kept: &Path) -> Vec<Snapshot> {
    let is_source =
        |entry: &ignore::DirEntry| TOOL_FOLDERS.iter().chain(&OUTPUT_FOLDERS).all(|name| entry.file_name() != *name);
    let walk = |folder: &&str| {
        ignore::WalkBuilder::new(mirror.root.join(folder)).standard_filters(false).filter_entry(is_source).build()
    };
    let is_received = |entry: &ignore::DirEntry| {
        entry.file_name().to_string_lossy().contains(".received.")
            && entry.metadata().is_ok_and(|found| found.is_file() && found.modified().is_ok_and(|time| time >= since))
    };
    let keep = |entry: ignore::DirEntry| {
        let path = mirror.relative(entry.path())?;
        let received = kept.join(&path);
        fs::create_dir_all(received.parent()?).and_then(|()| fs::rename(entry.path(), &received)).ok()?;
        Some(Snapshot { path: accepted_name(&path, |name| mirror.root.join(name).exists()), received })
    };
    let mut found: Vec<_> =
        folders.iter().flat_map(walk).flatten().filter(is_received).take(MOST_SNAPSHOTS).filter_map(keep).collect();
    found.sort_by(|a, b| a.path.cmp(&b.path));
    found.dedup_by(|a, b| a.path == b.path);
    found
}

/// In a project with several frameworks, Verify adds the runtime to the received file's name alone.
fn accepted_name(received: &str, exists: impl Fn(&str) -> bool) -> String {
    static RUNTIME: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\.(DotNet|Net|Core|Mono)\d+_\d+\.").ok());
    let [verified, approved] = [".verified.", ".approved."].map(|word| received.replacen(".received.", word, 1));
    let shared = RUNTIME.as_ref().map_or(verified.clone(), |runtime| runtime.replace(&verified, ".").into_owned());
    [verified, approved].into_iter().find(|name| exists(name)).unwrap_or(shared)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snapshot_is_accepted_under_the_name_that_its_test_reads() {
        assert_eq!(accepted_name("T/A.B.received.txt", |_| false), "T/A.B.verified.txt");
        assert_eq!(accepted_name("T/A.B.received.txt", |name| name.contains("approved")), "T/A.B.approved.txt");
        assert_eq!(accepted_name("A.B.DotNet9_0.received.txt", |_| false), "A.B.verified.txt");
        assert_eq!(accepted_name("A.B.DotNet9_0.received.txt", |_| true), "A.B.DotNet9_0.verified.txt");
    }
}
