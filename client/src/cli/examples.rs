//! The examples at the end of a command's help.

use clap::Command;
use clap::builder::StyledStr;

/// A command's `after_help`. The heading has the style of clap's own.
macro_rules! examples {
    ($($line:literal),+ $(,)?) => {
        concat!("\x1b[1m\x1b[4mExamples:\x1b[0m", $("\n  ", $line),+)
    };
}
pub(super) use examples;

pub fn of(command: &Command) -> Vec<String> {
    let text = command.get_after_help().map(StyledStr::to_string).unwrap_or_default();
    text.lines().skip(1).map(|line| line.trim().to_owned()).collect()
}
