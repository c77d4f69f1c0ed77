//! What a job's answer rests on. A later call may have that answer only while all of it holds.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use fuse_engine::index::Index;
use fuse_engine::paths::extension_of;
use fuse_platform as platform;

use crate::access::relative;
use crate::sessions::Baseline;
use crate::stamps::is_since;

/// Logs and databases are not among them: a running application would keep a job from ever finishing.
const BUILD_INPUTS: [&str; 20] = [
    "cs",
    "razor",
    "cshtml",
    "resx",
    "xaml",
    "proto",
    "csproj",
    "props",
    "targets",
    "user",
    "rsp",
    "editorconfig",
    "globalconfig",
    "runsettings",
    "config",
    "json",
    "xml",
    "yaml",
    "yml",
    "env",
];
const NO_INPUTS_WITHIN: [&str; 7] = [".git", ".vs", ".idea", "bin", "obj", "node_modules", "TestResults"];
/// The clock that stamps files is coarser than ours.
const CLOCK_LAG: Duration = Duration::from_millis(20);

/// Size and change time, by absolute path.
pub type Stamps = BTreeMap<PathBuf, (u64, i64)>;

pub struct JobInputs {
    pub revision: u64,
    /// The commit that the files are compared with.
    base: Option<String>,
    baseline: Against,
    began: SystemTime,
    /// The files outside the index, as far as they have been looked at.
    unindexed: Stamps,
}

/// The diagnostics that the answer subtracts.
pub enum Against {
    /// None, or those that the job records itself.
    Nothing,
    Baseline(Option<Arc<Baseline>>),
}

impl JobInputs {
    pub fn new(revision: u64, base: Option<String>, baseline: Against) -> Self {
        Self { revision, base, baseline, began: SystemTime::now() - CLOCK_LAG, unindexed: Stamps::new() }
    }

    /// A file that is deleted leaves no time stamp, so the files must be listed early.
    pub fn remember(&mut self, unindexed: Stamps) {
        let older = unindexed.into_iter().filter(|(_, (_, stamp))| !is_since(*stamp, self.began));
        older.for_each(|(path, stamp)| _ = self.unindexed.entry(path).or_insert(stamp));
    }

    /// The first thing that is otherwise now.
    pub fn broken_by(&self, now: &Self, unindexed: &Stamps) -> Option<String> {
        let has_other_baseline = match (&self.baseline, &now.baseline) {
            (Against::Nothing, _) => false,
            (Against::Baseline(then), Against::Baseline(now)) => {
                then.as_ref().map(Arc::as_ptr) != now.as_ref().map(Arc::as_ptr)
            }
            (Against::Baseline(_), Against::Nothing) => true,
        };
        let altered = self.unindexed.iter().find(|(path, stamp)| unindexed.get(*path) != Some(stamp));
        let fresh = || unindexed.iter().find(|(_, (_, stamp))| is_since(*stamp, self.began));
        if self.revision != now.revision {
            Some("a file".to_owned())
        } else if self.base != now.base {
            Some("the commit that it compares with".to_owned())
        } else if has_other_baseline {
            Some("the session's baseline".to_owned())
        } else {
            altered.or_else(fresh).map(|(path, _)| path.display().to_string())
        }
    }
}

/// The ignored files that a build or a test may read, and those of the projects' `inputs` that the index lacks.
pub fn unindexed_files(root: &Path, index: &Index, inputs: Vec<PathBuf>) -> Stamps {
    let walk = ignore::WalkBuilder::new(root)
        .standard_filters(false)
        .filter_entry(|entry| {
            let is_cache = || entry.path().join("CACHEDIR.TAG").exists();
            !entry.file_type().is_some_and(|kind| kind.is_dir())
                || !(NO_INPUTS_WITHIN.iter().any(|name| entry.file_name() == *name) || is_cache())
        })
        .build();
    let within =
        walk.flatten().filter(|entry| BUILD_INPUTS.contains(&&*extension_of(&entry.file_name().to_string_lossy())));
    let stamp = |path: PathBuf| {
        let found = path.metadata().ok().filter(std::fs::Metadata::is_file)?;
        Some((path, (found.len(), platform::change_stamp(&found))))
    };
    let is_indexed = |path: &Path| relative(path, root).is_some_and(|path| index.file(&path).is_some());
    within.map(ignore::DirEntry::into_path).chain(inputs).filter(|path| !is_indexed(path)).filter_map(stamp).collect()
}
