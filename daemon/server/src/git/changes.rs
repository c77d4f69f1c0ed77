//! What differs between a commit and the working tree: staged, unstaged and untracked.

use std::collections::BTreeMap;
use std::path::Path;
use std::thread;

use fuse_engine::source::shorten;
use fuse_proto::Failure;
use git2::Repository;

use super::Git;

const MAX_BLOB_BYTES: usize = 16 << 20;
const SUBMODULE_MODE: &str = "160000";

/// The blob that each differing path had in the commit; `None` for one that is new.
pub type Differences = BTreeMap<String, Option<String>>;

/// The commit at which `HEAD` and a ref parted; `None` before the first commit.
pub fn merge_base(root: &Path, reference: &str) -> Result<Option<String>, Failure> {
    let quickly = || {
        let repository = Repository::open(root).ok()?;
        let commit = |name| {
            repository.revparse_single(name).and_then(|object| object.peel_to_commit()).ok().map(|commit| commit.id())
        };
        let head = commit("HEAD")?;
        let other = commit(reference)?;
        if head == other { Some(head) } else { repository.merge_base(head, other).ok() }
    };
    if let Some(base) = quickly() {
        return Ok(Some(base.to_string()));
    }
    let git = Git::new(root);
    let is_shallow = git.text(&["rev-parse", "--is-shallow-repository"]).map_err(Failure::validation)? == "true";
    let deepen = if is_shallow { "; this clone is shallow, so run `git fetch --unshallow`" } else { "" };
    let commit = |name: &str| {
        git.text(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")]).ok()
    };
    let shown = shorten(reference, 100);
    match (commit("HEAD"), commit(reference)) {
        (None, _) if reference == "HEAD" => Ok(None),
        (_, None) => {
            Err(Failure::validation(format!("`{shown}` is not a branch, tag or commit of this repository{deepen}")))
        }
        (head, Some(other)) => git
            .text(&["merge-base", &head.unwrap_or_default(), &other])
            .map(Some)
            .map_err(|_| Failure::validation(format!("HEAD and `{shown}` have no commit in common{deepen}"))),
    }
}

pub fn differences(git: &Git, base: Option<&str>) -> Result<Differences, Failure> {
    let (tracked, others) = thread::scope(|scope| {
        let others = scope.spawn(|| {
            let listing = ["ls-files", "-z", "--exclude-standard", "--others"];
            git.run(&listing.into_iter().chain(base.is_none().then_some("--cached")).collect::<Vec<_>>())
        });
        let tracked = base.map(|base| {
            git.run(&[
                "diff",
                "--raw",
                "-z",
                "--no-abbrev",
                "--no-renames",
                "--no-ext-diff",
                "--ignore-submodules=dirty",
                base,
                "--",
            ])
        });
        (tracked.transpose(), others.join().unwrap_or_else(|_| Err("git could not be read".to_owned())))
    });
    let text = |printed: Result<Vec<u8>, String>| {
        printed
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
            .map_err(|cause| Failure::internal(format!("git failed: {cause}")))
    };
    // A nested repository is listed as a folder.
    let mut found: Differences = text(others)?
        .split_terminator('\0')
        .filter(|path| !path.ends_with('/'))
        .map(|path| (path.to_owned(), None))
        .collect();
    for row in text(tracked.map(Option::unwrap_or_default))?.split('\0').collect::<Vec<_>>().chunks_exact(2) {
        if let [mode, _, blob, _, status] = row[0].split(' ').collect::<Vec<_>>()[..] {
            found.insert(
                row[1].to_owned(),
                (status != "A").then(|| if mode.ends_with(SUBMODULE_MODE) { String::new() } else { blob.to_owned() }),
            );
        }
    }
    Ok(found)
}

/// The content of each blob. One that is too large, or is a submodule, reads as a single NUL.
pub fn blobs(root: &Path, ids: &[&str]) -> Result<Vec<Vec<u8>>, Failure> {
    let repository = Repository::open(root).ok();
    let read = |id: &&str| {
        let quickly = || Some(repository.as_ref()?.find_blob(id.parse().ok()?).ok()?.content().to_vec());
        let bytes = if id.is_empty() {
            Ok(vec![0])
        } else {
            quickly().map_or_else(|| Git::new(root).run(&["cat-file", "blob", id]), Ok)
        };
        let bytes = bytes.map_err(|cause| {
            Failure::validation(format!("the earlier content is not in this clone ({cause}); `git diff` fetches it"))
        })?;
        Ok(if bytes.len() > MAX_BLOB_BYTES { vec![0] } else { bytes })
    };
    ids.iter().map(read).collect()
}
