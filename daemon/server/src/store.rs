//! Derived data in sled, keyed by what it was derived from. Any damage is a miss.

use std::any::TypeId;
use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;
use std::{fs, io, thread};

use fuse_platform as platform;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::database::Database;

/// A store that has grown past this starts afresh.
const MAX_DISK_BYTES: u64 = 2 << 30;
const BYTES_BETWEEN_MEASURES: usize = 64 << 20;
/// Every save of a file makes a new version, and few ever come back.
const VERSIONS_OF_A_FILE: usize = 4;
const FLUSH_PATIENCE: Duration = Duration::from_secs(10);
const CHECKSUM_BYTES: usize = 8;

type Job = Box<dyn FnOnce(&mut Writer) -> io::Result<()> + Send>;

pub struct Store {
    open: Option<(Database, Sender<Job>)>,
    /// What went wrong when it was opened.
    pub trouble: Option<String>,
}

struct Writer {
    db: Database,
    folder: PathBuf,
    /// The keys that this run has stored for each file and kind of value, oldest first.
    versions: HashMap<(Arc<str>, TypeId), VecDeque<Vec<u8>>>,
    unmeasured_bytes: usize,
}

impl Store {
    pub fn open(cache: &Path) -> Self {
        let folder = cache.join("derived");
        let mut trouble = None;
        let db = open_bounded(cache, &folder).or_else(|cause| {
            trouble = Some(format!("the stored index was discarded and is being rebuilt: {cause}"));
            let _ = fs::remove_dir_all(&folder);
            open_bounded(cache, &folder)
        });
        let db = db.inspect_err(|cause| trouble = Some(format!("nothing is stored between runs: {cause}"))).ok();
        trouble.iter().for_each(|trouble| tracing::warn!("{trouble}"));
        let open = db.map(|db| {
            let (jobs, queue) = mpsc::channel();
            let writer = Writer { db: db.clone(), folder, versions: HashMap::new(), unmeasured_bytes: 0 };
            thread::spawn(move || writer.run(queue));
            (db, jobs)
        });
        Self { open, trouble }
    }

    pub fn get<T: DeserializeOwned>(&self, key: &[u8]) -> Option<T> {
        let (db, _) = self.open.as_ref()?;
        let stored = db.attempt(|| Ok(db.get(key)?)).ok()??;
        let (expected, body) = stored.split_at_checked(CHECKSUM_BYTES)?;
        (expected == checksum(body)).then(|| postcard::from_bytes(body).ok())?
    }

    /// Stores a part of `owner`, which was derived from the file at `path`, off the path of any answer.
    pub fn put<O: Send + 'static, T: Serialize + 'static>(
        &self,
        key: Vec<u8>,
        path: &str,
        owner: O,
        part: fn(&O) -> &T,
    ) {
        let source = (path.into(), TypeId::of::<T>());
        self.enqueue(Box::new(move |writer| {
            writer.insert(key, source, &postcard::to_stdvec(part(&owner)).map_err(io::Error::other)?)
        }));
    }

    /// Waits until everything put so far is on disk, or the writer seems stuck.
    pub fn flush(&self) {
        let (done, wait) = mpsc::channel::<()>();
        self.enqueue(Box::new(move |writer| {
            writer.db.flush()?;
            drop(done);
            Ok(())
        }));
        let _ = wait.recv_timeout(FLUSH_PATIENCE);
    }

    fn enqueue(&self, job: Job) {
        if let Some((_, jobs)) = &self.open {
            let _ = jobs.send(job);
        }
    }
}

impl Writer {
    /// sled does not get over a failed write or a damaged page, so the first ends the store.
    fn run(mut self, queue: Receiver<Job>) {
        let outcome = self.db.clone().attempt(|| {
            while let Ok(first) = queue.recv() {
                std::iter::once(first).chain(queue.try_iter()).try_for_each(|job| job(&mut self))?;
                self.db.flush()?;
            }
            Ok(())
        });
        if let Err(cause) = outcome {
            tracing::warn!("the stored index is discarded, and the next daemon begins a new one: {cause}");
            let _ = fs::remove_dir_all(&self.folder);
        }
    }

    fn insert(&mut self, key: Vec<u8>, source: (Arc<str>, TypeId), body: &[u8]) -> io::Result<()> {
        self.db.insert(&key, [&checksum(body), body].concat())?;
        let versions = self.versions.entry(source).or_default();
        versions.retain(|known| *known != key);
        versions.push_back(key);
        for oldest in versions.drain(..versions.len().saturating_sub(VERSIONS_OF_A_FILE)) {
            self.db.remove(oldest)?;
        }
        self.unmeasured_bytes += body.len();
        if self.unmeasured_bytes > BYTES_BETWEEN_MEASURES {
            self.unmeasured_bytes = 0;
            require_bounded(&self.db)?;
        }
        Ok(())
    }
}

fn open_bounded(cache: &Path, folder: &Path) -> io::Result<Database> {
    platform::ensure_private_folder(cache)?;
    let db = Database::open(folder)?;
    require_bounded(&db).map(|()| db)
}

fn require_bounded(db: &Database) -> io::Result<()> {
    if db.size_on_disk().is_ok_and(|size| size > MAX_DISK_BYTES) {
        return Err(io::Error::other(format!("it had grown past {} GiB", MAX_DISK_BYTES >> 30)));
    }
    Ok(())
}

fn checksum(body: &[u8]) -> [u8; CHECKSUM_BYTES] {
    let hash = blake3::hash(body);
    std::array::from_fn(|at| hash.as_bytes()[at])
}
