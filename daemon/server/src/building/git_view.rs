//! Gives a mirror a `.git` of its own, so that a build reads the user's history and changes none of it.

use std::path::Path;
use std::{fs, io};

use fuse_files::encoding::decode;

use super::files::{remove, write_if_different};
use crate::git::GitFolders;

const OF_WORK_TREE: [&str; 2] = ["HEAD", "index"];
const OF_REPOSITORY: [&str; 5] = ["refs", "packed-refs", "reftable", "shallow", "info"];

/// The objects are borrowed, which git only ever reads. Everything else is copied.
/// True if what a build takes its version from has changed.
pub fn sync(source: &Path, mirror: &Path) -> io::Result<bool> {
    let before = version_state(mirror);
    copy_view(source, mirror).map(|()| version_state(mirror) != before)
}

fn version_state(mirror: &Path) -> Option<(String, Option<git2::Oid>, Vec<String>)> {
    let repository = git2::Repository::open(mirror).ok()?;
    let head = repository.head().ok()?;
    let tags = repository.tag_names(None).ok()?;
    let tags = tags.iter_bytes().map(|name| String::from_utf8_lossy(name).into_owned()).collect();
    Some((String::from_utf8_lossy(head.name_bytes()).into_owned(), head.target(), tags))
}

fn copy_view(source: &Path, mirror: &Path) -> io::Result<()> {
    let view = mirror.join(".git");
    let Some(git) = source.join(".git").exists().then(|| GitFolders::of(source)).flatten() else {
        return if view.exists() { remove(&view) } else { Ok(()) };
    };
    OF_WORK_TREE.iter().try_for_each(|name| copy(&git.own.join(name), &view.join(name)))?;
    OF_REPOSITORY.iter().try_for_each(|name| copy(&git.common.join(name), &view.join(name)))?;
    fs::create_dir_all(view.join("objects/pack"))?;
    let objects = format!("{}\n", git.common.join("objects").display());
    write_if_different(&view.join("objects/info/alternates"), objects.as_bytes())?;

    // These would lead a build back to the user's files, or hold a credential.
    let leads_out = |line: &&str| {
        let key = line.split('=').next().unwrap_or_default().trim().to_lowercase();
        ["worktree", "worktreeconfig", "hookspath", "bare", "fsmonitor", "extraheader"].contains(&&*key)
    };
    let config = decode(&fs::read(git.common.join("config")).unwrap_or_default());
    let kept: Vec<_> = config.lines().filter(|line| !leads_out(line)).chain([""]).collect();
    write_if_different(&view.join("config"), kept.join("\n").as_bytes()).map(drop)
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if to.exists() && (!from.exists() || from.is_dir() != to.is_dir()) {
        remove(to)?;
    }
    if let Ok(entries) = fs::read_dir(from) {
        fs::create_dir_all(to)?;
        let mut names: Vec<_> = entries.chain(fs::read_dir(to)?).flatten().map(|entry| entry.file_name()).collect();
        names.sort();
        names.dedup();
        return names.iter().try_for_each(|name| copy(&from.join(name), &to.join(name)));
    }
    // Git may have removed it meanwhile.
    fs::read(from).map_or(Ok(()), |bytes| write_if_different(to, &bytes).map(drop))
}
