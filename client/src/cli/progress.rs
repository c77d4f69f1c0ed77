//! A one-line progress bar on standard error, shown only on a terminal; and notices, which are always shown.

use std::io::{self, Write};
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use fuse_proto::Progress;
use indicatif::{ProgressBar, ProgressStyle};

/// A build says nothing for seconds, and must not look stuck meanwhile.
const TICK: Duration = Duration::from_millis(120);

#[derive(Default)]
pub struct Bar(Option<ProgressBar>);

impl Bar {
    pub fn show(&mut self, Progress { stage, done, total, notice }: Progress) {
        let bar = self.0.get_or_insert_with(ProgressBar::no_length);
        if !notice.is_empty() {
            bar.suspend(|| drop(writeln!(io::stderr(), "{notice}")));
        }
        if bar.is_hidden() {
            return;
        }
        let colour = if AutoStream::choice(&io::stderr()) == ColorChoice::Never { "" } else { ".cyan" };
        let counted = if total == 0 { String::new() } else { format!("[{{bar:24{colour}}}] {{pos}}/{{len}} ") };
        if let Ok(style) = ProgressStyle::with_template(&format!("{{spinner}} {{elapsed:>3}} {counted}{{wide_msg}}")) {
            bar.set_style(style.progress_chars("=> ").tick_chars("-\\|/ "));
        }
        let is_new = bar.length().is_none();
        bar.update(|state| {
            state.set_len(total);
            state.set_pos(done);
        });
        bar.set_message(stage);
        if is_new {
            bar.enable_steady_tick(TICK);
        }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.iter().for_each(ProgressBar::finish_and_clear);
    }
}
