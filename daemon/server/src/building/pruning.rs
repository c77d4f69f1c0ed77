//! Removes the mirrors that no build has used for a while.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{fs, io};

const LONGEST_DISUSE: Duration = Duration::from_secs(7 * 24 * 3600);
/// Ends the name of a file beside each mirror, whose time stamp is that of its last use.
const USED: &str = "used";
/// Ends the name of a mirror that is being deleted.
const CONDEMNED: &str = "condemned";

/// Keeps a build from taking up a mirror between its being found unused and its being moved away.
static DECIDING: Mutex<()> = Mutex::new(());

pub fn mirrors_in(cache: &Path) -> PathBuf {
    cache.join("mirrors")
}

pub fn note_use(mirror: &Path) -> io::Result<()> {
    let _alone = DECIDING.lock().unwrap_or_else(PoisonError::into_inner);
    fs::create_dir_all(mirror)?;
    fs::write(mirror.with_extension(USED), USED)
}

pub fn prune_mirrors(cache: &Path) {
    let entries = fs::read_dir(mirrors_in(cache)).into_iter().flatten().flatten();
    let mirrors: Vec<_> = entries.map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
    for mirror in mirrors {
        if let Err(error) = prune(&mirror) {
            tracing::warn!("{} could not be removed: {error}", mirror.display());
        }
    }
}

fn prune(mirror: &Path) -> io::Result<()> {
    let condemned = mirror.with_extension(CONDEMNED);
    if mirror != condemned {
        let _alone = DECIDING.lock().unwrap_or_else(PoisonError::into_inner);
        let stamp = mirror.with_extension(USED);
        let used = fs::metadata(&stamp).or_else(|_| fs::metadata(mirror))?.modified()?;
        if used.elapsed().unwrap_or_default() < LONGEST_DISUSE {
            return Ok(());
        }
        fs::rename(mirror, &condemned)?;
        let _ = fs::remove_file(stamp);
    }
    fs::remove_dir_all(condemned)
}
