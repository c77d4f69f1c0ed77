//! Colours an answer's highlights for a person. The characters stay as they are.

use std::io;

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use fuse_proto::{self as proto, Answer};

pub const BAD: Style = AnsiColor::Red.on_default().bold();

pub fn is_wanted() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

pub fn painted(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}

pub fn paint(answer: &Answer) -> String {
    let mut text = String::new();
    let mut done = 0;
    for highlight in &answer.highlights {
        let range = highlight.start as usize..highlight.end as usize;
        if let (Some(plain), Some(marked)) = (answer.body.get(done..range.start), answer.body.get(range.clone())) {
            text += plain;
            text += &painted(style_of(highlight.style()), marked);
            done = range.end;
        }
    }
    text + &answer.body[done..]
}

fn style_of(style: proto::Style) -> Style {
    match style {
        proto::Style::Location => AnsiColor::Cyan.on_default(),
        proto::Style::Good => AnsiColor::Green.on_default().bold(),
        proto::Style::Bad => BAD,
        proto::Style::Doubtful => AnsiColor::Yellow.on_default().bold(),
        proto::Style::Added => AnsiColor::Green.on_default(),
        proto::Style::Removed => AnsiColor::Red.on_default(),
        proto::Style::Aside => Style::new().dimmed(),
    }
}
