//! Reads the latest commits, and later only those that are new.

use fuse_engine::history::History;

use super::Git;

const MOST_COMMITS: &str = "--max-count=4000";

/// The history up to `head`. An `earlier` one is built on if its commit is an ancestor.
pub fn read_history(git: &Git, head: &str, earlier: Option<(&str, &History)>) -> History {
    let earlier = earlier.filter(|(commit, _)| git.run(&["merge-base", "--is-ancestor", commit, head]).is_ok());
    let range = earlier.map_or_else(|| head.to_owned(), |(commit, _)| format!("{commit}..{head}"));
    let mut history = earlier.map(|(_, known)| known.clone()).unwrap_or_default();
    // Diagnostic renames would read blobs, which a partial clone lacks.
    let printed = git.text(&[
        "log",
        MOST_COMMITS,
        "--no-merges",
        "--no-renames",
        "--name-only",
        "-z",
        "--format=%x01%s",
        &range,
        "--",
    ]);
    for commit in printed
        .inspect_err(|cause| tracing::warn!("the history cannot be read: {cause}"))
        .unwrap_or_default()
        .rsplit('\u{1}')
    {
        let mut parts = commit.split('\0').map(|part| part.trim_start_matches('\n'));
        history.push(parts.next().unwrap_or_default(), &parts.filter(|path| !path.is_empty()).collect::<Vec<_>>());
    }
    history
}
