//! File events for one workspace. Where they cannot vouch for the index, the writer sweeps.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use fuse_platform::{self as platform, FileEvents};

use crate::config::Config;

pub struct Watcher {
    events: Option<FileEvents>,
    pub why_sweeping: Option<String>,
}

impl Watcher {
    pub fn start(root: &Path, config: &Config, wake: impl Fn() + Send + 'static) -> Self {
        let events = if config.sweep {
            Err("the configuration asks for it".to_owned())
        } else if !platform::delivers_file_events(root) {
            Err("this file system does not report changes".to_owned())
        } else {
            FileEvents::new(wake).map_err(|error| format!("file events are unavailable: {error}"))
        };
        Self { why_sweeping: events.as_ref().err().cloned(), events: events.ok() }
    }

    /// One folder at a time: a recursive watch would cover ignored folders too.
    pub fn watch(&mut self, folder: &Path, path: &str) {
        let Some(Err(error)) = self.events.as_mut().map(|events| events.watch(folder, path)) else { return };
        // Its parent's watch reports a folder that has just gone.
        if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) && fs::read_dir(folder).is_ok() {
            self.why_sweeping = Some(format!("{} cannot be watched: {error}", folder.display()));
            self.events = None;
        }
    }

    pub fn unwatch(&mut self, path: &str) {
        self.events.iter_mut().for_each(|events| events.unwatch(path));
    }

    /// Adds the path of every write that has finished since the last call. False if it cannot know them all.
    pub fn collect(&mut self, dirty: &mut BTreeSet<String>) -> bool {
        self.events.as_mut().is_some_and(|events| events.drain(|path| _ = dirty.insert(path)))
    }
}
