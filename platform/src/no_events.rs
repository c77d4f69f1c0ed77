//! Outside Linux, file events come late, so none can vouch for an index.

use std::io;
use std::path::Path;

pub enum FileEvents {}

impl FileEvents {
    pub fn new(_wake: impl Fn() + Send + 'static) -> io::Result<Self> {
        Err(io::Error::other("this platform does not order them with the writes"))
    }

    pub fn watch(&mut self, _folder: &Path, _name: &str) -> io::Result<()> {
        match *self {}
    }

    pub fn unwatch(&mut self, _name: &str) {
        match *self {}
    }

    pub fn drain(&mut self, _changed: impl FnMut(String)) -> bool {
        match *self {}
    }
}
