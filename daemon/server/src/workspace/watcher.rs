//! File events, and the cookie files that turn them into a barrier.
//!
//! inotify delivers events in order. So once the event for a cookie that we just wrote has come,
//! so has the event for every write that finished earlier. Where that does not hold, the writer sweeps.

use std::fs::{self, File};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use fuse_proto::{Home, platform};
use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use tempfile::TempDir;

use crate::access::relative;
use crate::daemon::Services;

const COOKIE_FOLDER_PREFIX: &str = "cookies";

pub enum Signal {
    /// Something happened to this path, relative to the root.
    Changed(String),
    Cookie(u64),
    /// Events were lost.
    Overflow,
}

pub struct Watcher {
    running: Option<(RecommendedWatcher, TempDir)>,
    /// Set when events cannot vouch for the index.
    pub why_sweeping: Option<String>,
}

impl Watcher {
    pub fn start(root: &Path, services: &Services, deliver: impl Fn(Signal) + Send + 'static) -> Self {
        let running = match () {
            () if services.config.sweep => Err("the configuration asks for it".to_owned()),
            () if !platform::EVENTS_ARE_ORDERED => Err("this platform does not order file events".to_owned()),
            () if !platform::delivers_file_events(root) => Err("this file system does not report changes".to_owned()),
            () => {
                Self::listen(root, services, deliver).map_err(|error| format!("file events are unavailable: {error}"))
            }
        };
        Self { why_sweeping: running.as_ref().err().cloned(), running: running.ok() }
    }

    fn listen(
        root: &Path,
        services: &Services,
        deliver: impl Fn(Signal) + Send + 'static,
    ) -> notify::Result<(RecommendedWatcher, TempDir)> {
        let cookies = tempfile::Builder::new()
            .prefix(COOKIE_FOLDER_PREFIX)
            .tempdir_in(dunce::canonicalize(services.home.run_folder())?)?;
        let (root, jar) = (root.to_owned(), cookies.path().to_owned());
        let handle = move |event: notify::Result<Event>| match event {
            Ok(event) if !event.need_rescan() => {
                for path in &event.paths {
                    match relative(path, &jar) {
                        Some(name) => name
                            .parse()
                            .into_iter()
                            .filter(|_| event.kind.is_create())
                            .for_each(|number| deliver(Signal::Cookie(number))),
                        None => relative(path, &root).into_iter().for_each(|path| deliver(Signal::Changed(path))),
                    }
                }
            }
            _ => deliver(Signal::Overflow),
        };
        let mut watcher = RecommendedWatcher::new(
            handle,
            Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false),
        )?;
        watcher.watch(cookies.path(), RecursiveMode::NonRecursive)?;
        Ok((watcher, cookies))
    }

    /// One folder at a time: a recursive watch would cover ignored folders too.
    pub fn watch(&mut self, folder: &Path) {
        let Some((watcher, _)) = &mut self.running else { return };
        match watcher.watch(folder, RecursiveMode::NonRecursive) {
            // Its parent's watch reports a folder that has just gone.
            Err(error) if fs::read_dir(folder).is_ok() && !matches!(error.kind, notify::ErrorKind::PathNotFound) => {
                self.why_sweeping = Some(format!("{} cannot be watched: {error}", folder.display()));
                self.running = None;
            }
            _ => {}
        }
    }

    pub fn unwatch(&mut self, folder: &Path) {
        if let Some((watcher, _)) = &mut self.running {
            // The watch of a deleted folder is gone already.
            let _ = watcher.unwatch(folder);
        }
    }

    /// Writes a cookie and gives its number; `None` if no event will come for it.
    pub fn drop_cookie(&self) -> Option<u64> {
        // Shared by all watchers, so that a replaced watcher's late cookie releases no newer barrier.
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let number = NEXT.fetch_add(1, Ordering::Relaxed);
        let path = self.running.as_ref()?.1.path().join(number.to_string());
        File::create(&path).and_then(|_| fs::remove_file(&path)).ok().map(|()| number)
    }
}

/// Removes the cookie folders that earlier daemons left.
pub fn clear_cookies(home: &Home) {
    let entries = fs::read_dir(home.run_folder()).into_iter().flatten().flatten();
    for old in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(COOKIE_FOLDER_PREFIX)) {
        let _ = fs::remove_dir_all(old.path());
    }
}
