//! A one-line progress bar on standard error, shown only on a terminal.

use std::io::{self, IsTerminal, Write};

use fuse_proto::Progress;

const WIDTH: u64 = 24;
const CLEAR_LINE: &str = "\r\x1b[2K";

#[derive(Default)]
pub struct Bar {
    shown: bool,
}

impl Bar {
    pub fn show(&mut self, Progress { stage, done, total }: Progress) {
        if !io::stderr().is_terminal() {
            return;
        }
        self.shown = true;
        let line = match (done.min(total) * WIDTH).checked_div(total) {
            Some(filled) => format!("[{:<1$}] {done}/{total} {stage}", "=".repeat(filled as usize), WIDTH as usize),
            None => stage,
        };
        let _ = write!(io::stderr(), "{CLEAR_LINE}{line}");
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        if self.shown {
            let _ = write!(io::stderr(), "{CLEAR_LINE}");
        }
    }
}
