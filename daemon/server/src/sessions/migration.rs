//! Brings over the sessions of format 1, which kept them all in one sled store.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::disk::{Disk, Record, files_in};
use crate::database::Database;

const TABLES: [&str; 3] = ["sent", "baselines", "edits"];
/// Both a key in the store and a file beside it. sled silently drops what follows damage, which only their difference shows.
const SAVES: &str = "saves";

/// Fails if the disk is at fault, so that the next daemon tries again. From a damaged store it takes what can be read.
pub fn copy_records(disk: &Disk) -> io::Result<()> {
    use ErrorKind::{FileTooLarge, PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, ResourceBusy, StorageFull};
    if old_files(&disk.folder).next().is_none() {
        return Ok(());
    }
    let Err(cause) = Database::open(&disk.folder).and_then(|db| db.attempt(|| copy(&db, disk))) else { return Ok(()) };
    if [FileTooLarge, PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, ResourceBusy, StorageFull]
        .contains(&cause.kind())
    {
        return Err(cause);
    }
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let aside = disk.folder.with_extension(format!("unreadable-{now}"));
    fs::create_dir_all(&aside)?;
    for file in old_files(&disk.folder) {
        fs::rename(&file, aside.join(file.file_name().unwrap_or_default()))?;
    }
    disk.note(format!("some stored sessions could not be read ({cause}), and were set aside in {}", aside.display()));
    Ok(())
}

pub fn remove_old_files(folder: &Path) {
    for file in old_files(folder) {
        let _ = fs::remove_file(&file).or_else(|_| fs::remove_dir_all(&file));
    }
}

fn copy(db: &Database, disk: &Disk) -> io::Result<()> {
    let mut is_whole = count(db.get(SAVES)?.as_deref()) >= count(fs::read(disk.folder.join(SAVES)).ok().as_deref());
    for table in TABLES {
        for row in &db.open_tree(table)? {
            let (key, value) = row?;
            let decoded =
                postcard::from_bytes::<(String, String)>(&key).ok().zip(postcard::take_from_bytes(&value).ok());
            let Some(((root, id), (seconds, value))) = decoded else {
                is_whole = false;
                continue;
            };
            let used = UNIX_EPOCH.checked_add(Duration::from_secs(seconds)).unwrap_or_else(SystemTime::now);
            let file = disk.file_of(table, Path::new(&root), &id);
            disk.write(&file, &Record { id, value: value.to_vec(), used }, table == "baselines")?;
        }
    }
    if is_whole { Ok(()) } else { Err(io::Error::other("it has lost content")) }
}

fn count(bytes: Option<&[u8]>) -> u64 {
    bytes.and_then(<[u8]>::first_chunk).map_or(0, |first| u64::from_le_bytes(*first))
}

fn old_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    files_in(folder).filter(|file| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        ["db", "conf", "blobs", SAVES].contains(&&*name) || name.starts_with("snap.")
    })
}

#[cfg(test)]
mod tests {
    use super::super::{Sessions, Table};
    use super::*;

    /// A store as the first release wrote it, with a text for each value.
    fn store_of_format_1(folder: &Path, saves_beside: u64) {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs();
        let db = Database::open(folder).unwrap();
        for (table, id, idle) in [("sent", "a", 60), ("baselines", "b", 0), ("edits", "c", 0), ("edits", "old", 90_000)]
        {
            let row = (postcard::to_stdvec(&("/work", id)).unwrap(), postcard::to_stdvec(&(now - idle, id)).unwrap());
            db.open_tree(table).unwrap().insert(row.0, row.1).unwrap();
        }
        db.insert(SAVES, &4_u64.to_le_bytes()).unwrap();
        fs::write(folder.join(SAVES), saves_beside.to_le_bytes()).unwrap();
        fs::write(folder.join("format"), "1").unwrap();
    }

    #[test]
    fn every_record_comes_over_with_its_age_even_from_a_store_that_lost_others() {
        for (saves_beside, is_reported) in [(4, false), (5, true)] {
            let home = tempfile::tempdir().unwrap();
            let folder = home.path().join("sessions");
            store_of_format_1(&folder, saves_beside);
            let sessions = Sessions::open(&folder);
            assert_eq!(sessions.disk.troubles().concat().contains("set aside"), is_reported);
            assert_eq!(old_files(&folder).count(), 0);
            let listed = |name| {
                let rows =
                    Table::<String>::new(&sessions.disk, name, Duration::from_secs(86_400)).list(Path::new("/work"));
                rows.into_iter().map(|(id, (idle, value))| format!("{id} {value} {}", idle / 60)).collect::<Vec<_>>()
            };
            assert_eq!(TABLES.map(listed), [["a a 1"], ["b b 0"], ["c c 0"]]);
        }
    }
}
