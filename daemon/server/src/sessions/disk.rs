//! The sessions' sled store, and what becomes of one that cannot be used.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;

use super::now;
use crate::database::Database;

/// Raised, with a migration, whenever a stored type changes.
const FORMAT: u32 = 1;
/// Each of these names both a key in the store and a file beside it. sled silently drops whatever follows damage in
/// its log, which only the difference between the two can show.
const FORMAT_KEY: &str = "format";
const SAVES_KEY: &str = "saves";

#[derive(Default)]
pub struct Disk {
    db: Option<Database>,
    folder: PathBuf,
    changes: AtomicU64,
    saved_changes: AtomicU64,
    saves: Mutex<u64>,
    set_aside: Option<String>,
    /// Why nothing more is saved. sled stays failed until it is opened again.
    failure: OnceLock<String>,
}

impl Disk {
    pub fn open(folder: &Path) -> Self {
        let format = fs::read_to_string(folder.join(FORMAT_KEY)).ok().and_then(|text| text.trim().parse::<u32>().ok());
        let opened = match format {
            Some(newer) if newer > FORMAT => {
                Err(io::Error::other(format!("it has format {newer}, from a newer Fuse, and is left as it is")))
            }
            _ => Self::open_whole(folder, format.is_some()).or_else(|cause| Self::open_anew(folder, cause)),
        };
        opened.unwrap_or_else(|cause| {
            let unused = Self { folder: folder.to_owned(), ..Self::default() };
            unused.fail(&cause);
            unused
        })
    }

    fn open_whole(folder: &Path, was_marked: bool) -> io::Result<Self> {
        let db = Database::open(folder)?;
        let (is_marked, saves) = db.attempt(|| {
            for name in db.tree_names() {
                db.open_tree(name)?.iter().try_for_each(|row| row.map(drop))?;
            }
            Ok((db.contains_key(FORMAT_KEY)?, db.get(SAVES_KEY)?.map_or(0, |bytes| decode_count(&bytes))))
        })?;
        if (was_marked && !is_marked) || saves < decode_count(&fs::read(folder.join(SAVES_KEY)).unwrap_or_default()) {
            return Err(io::Error::other("it has lost content"));
        }
        if !was_marked {
            db.attempt(|| Ok(db.insert(FORMAT_KEY, &FORMAT.to_le_bytes())?))?;
            db.flush()?;
            fs::write(folder.join(FORMAT_KEY), FORMAT.to_string())?;
        }
        Ok(Self { db: Some(db), folder: folder.to_owned(), saves: Mutex::new(saves), ..Self::default() })
    }

    fn open_anew(folder: &Path, cause: io::Error) -> io::Result<Self> {
        use ErrorKind::{FileTooLarge, PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, ResourceBusy, StorageFull};
        // The store itself is sound then, and serves again once the disk does.
        if [FileTooLarge, PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, ResourceBusy, StorageFull]
            .contains(&cause.kind())
        {
            return Err(cause);
        }
        let aside = folder.with_extension(format!("unreadable-{}", now()));
        fs::rename(folder, &aside)?;
        let note =
            format!("the stored sessions could not be read ({cause}), and were set aside in {}", aside.display());
        tracing::warn!("{note}");
        Ok(Self { set_aside: Some(note), ..Self::open_whole(folder, false)? })
    }

    pub fn tree(&self, name: &str) -> Option<sled::Tree> {
        let db = self.db.as_ref()?;
        db.attempt(|| Ok(db.open_tree(name)?)).map_err(|cause| self.fail(&cause)).ok()
    }

    /// `None` removes the row.
    pub fn write(&self, tree: &sled::Tree, key: &[u8], value: Option<Vec<u8>>) {
        self.attempt(|| Ok(value.map_or_else(|| tree.remove(key), |value| tree.insert(key, value)).map(drop)?));
        self.changes.fetch_add(1, Ordering::SeqCst);
    }

    pub fn is_saved(&self) -> bool {
        self.saved_changes.load(Ordering::SeqCst) == self.changes.load(Ordering::SeqCst)
    }

    /// Waits until every change so far is on disk.
    pub fn save(&self) {
        let mut saves = self.saves.lock();
        let changes = self.changes.load(Ordering::SeqCst);
        let Some(db) = self.db.as_ref().filter(|_| !self.is_saved()) else { return };
        *saves += 1;
        self.attempt(|| {
            db.insert(SAVES_KEY, encode_count(*saves))?;
            db.flush()?;
            // In place, so that it needs no room and a kill cannot leave it empty.
            let mut beside =
                File::options().write(true).create(true).truncate(false).open(self.folder.join(SAVES_KEY))?;
            beside.write_all(&encode_count(*saves))
        });
        self.saved_changes.store(changes, Ordering::SeqCst);
    }

    pub fn troubles(&self) -> impl Iterator<Item = &String> {
        self.set_aside.iter().chain(self.failure.get())
    }

    fn attempt(&self, work: impl FnOnce() -> io::Result<()>) {
        if let Some(db) = self.db.as_ref().filter(|_| self.failure.get().is_none())
            && let Err(cause) = db.attempt(work)
        {
            self.fail(&cause);
        }
    }

    fn fail(&self, cause: &io::Error) {
        self.failure.get_or_init(|| {
            let note = format!("sessions last only until the daemon ends: {}: {cause}", self.folder.display());
            tracing::warn!("{note}");
            note
        });
    }
}

/// With its complement, so that a damaged count vouches for nothing.
fn encode_count(count: u64) -> Vec<u8> {
    [count.to_le_bytes(), (!count).to_le_bytes()].concat()
}

fn decode_count(bytes: &[u8]) -> u64 {
    let count = bytes.first_chunk().map(|first| u64::from_le_bytes(*first));
    count.filter(|count| bytes.starts_with(&encode_count(*count))).unwrap_or(0)
}
