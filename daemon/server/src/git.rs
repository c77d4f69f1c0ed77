//! What the daemon asks of git.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use git2::Repository;

/// Where a work tree's git data lives.
pub struct GitFolders {
    /// Its own, with its index.
    pub own: PathBuf,
    /// The one that it shares with the repository's other work trees.
    pub common: PathBuf,
}

impl GitFolders {
    pub fn of(root: &Path) -> Option<Self> {
        let (own, common) = match Repository::open(root) {
            Ok(repository) => (repository.path().to_owned(), repository.commondir().to_owned()),
            Err(_) => {
                let printed =
                    String::from_utf8(ask_program(root, &["rev-parse", "--git-dir", "--git-common-dir"])?).ok()?;
                let mut folders = printed.lines().map(|line| root.join(line));
                (folders.next()?, folders.next()?)
            }
        };
        Some(Self { own, common: dunce::canonicalize(common).ok()? })
    }
}

/// The paths in git's index. No ignore rule applies to them.
pub fn tracked_files(root: &Path) -> BTreeSet<String> {
    let text = |path: &[u8]| String::from_utf8_lossy(path).into_owned();
    match Repository::open(root).and_then(|repository| repository.index()) {
        Ok(index) => index.iter().map(|entry| text(&entry.path)).collect(),
        Err(_) => {
            ask_program(root, &["ls-files", "-z"]).unwrap_or_default().split(|&byte| byte == 0).map(text).collect()
        }
    }
}

/// libgit2 cannot read reftable or SHA-256 repositories, nor a sparse or split index.
fn ask_program(root: &Path, arguments: &[&str]) -> Option<Vec<u8>> {
    root.join(".git").exists().then_some(())?;
    let mut git = Command::new("git");
    // A file system monitor is a program that the repository names.
    git.args(["-c", "core.fsmonitor=false"]).args(arguments).current_dir(root).stdin(Stdio::null());
    // The daemon's environment is its first caller's, who may have been a git hook.
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        git.env_remove(variable);
    }
    git.output().ok().filter(|output| output.status.success()).map(|output| output.stdout)
}
