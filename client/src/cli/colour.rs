//! Colours the daemon's text for a person: verdicts, locations and diffs. The characters stay as they are.

use anstyle::{AnsiColor, Style};
use fuse_proto::{Answer, Outcome};

use super::arguments::{Command, Daemon, Mcp, Query};

pub const BAD: Style = AnsiColor::Red.on_default().bold();
const GOOD: Style = AnsiColor::Green.on_default().bold();
const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
const LOCATION: Style = AnsiColor::Cyan.on_default();
const ADDED: Style = AnsiColor::Green.on_default();
const REMOVED: Style = AnsiColor::Red.on_default();
const ASIDE: Style = Style::new().dimmed();

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Source, JSON or a script, in which any word may stand anywhere.
    Verbatim,
    /// Rows with locations.
    Rows,
    /// Rows below a verdict, and perhaps a diff.
    Verdict,
    Diff,
}

impl Kind {
    pub fn of(command: &Command) -> Self {
        match command {
            Command::Ask(query) => match **query {
                Query::Context(_) | Query::Review(_) | Query::Reduce { .. } => Self::Verbatim,
                Query::Check(_) | Query::Gate { .. } | Query::Test(_) | Query::Refactor(_) => Self::Verdict,
                Query::Impact { package: Some(_), .. } => Self::Verdict,
                _ => Self::Rows,
            },
            Command::Mcp(Mcp::Install(_) | Mcp::Uninstall(_)) => Self::Diff,
            Command::Daemon(Daemon::Logs) | Command::Service(_) | Command::Completions { .. } => Self::Verbatim,
            _ => Self::Rows,
        }
    }
}

pub fn painted(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}

pub fn paint(answer: &Answer, kind: Kind) -> String {
    let verdict = match answer.outcome() {
        Outcome::Answered => GOOD,
        Outcome::Negative => BAD,
        Outcome::Abstained => DOUBTFUL,
    };
    let mut is_in_diff = kind == Kind::Diff;
    let line = |(number, line): (usize, &str)| {
        is_in_diff |= kind == Kind::Verdict && line.starts_with("--- ");
        match line.split_once(':') {
            Some((word, rest)) if number == 0 && kind == Kind::Verdict => format!("{}:{rest}", painted(verdict, word)),
            Some(("index", _)) => painted(ASIDE, line),
            _ if is_in_diff && line.starts_with('+') => painted(ADDED, line),
            _ if is_in_diff && line.starts_with('-') => painted(REMOVED, line),
            _ if is_in_diff && line.starts_with("@@") => painted(LOCATION, line),
            _ if is_in_diff && line.starts_with(' ') => line.to_owned(),
            _ => row(line),
        }
    };
    answer.body.split('\n').enumerate().map(line).collect::<Vec<_>>().join("\n")
}

fn row(line: &str) -> String {
    let mut follows_location = false;
    let word = |word: &str| {
        let is_severity = std::mem::replace(&mut follows_location, is_location(word));
        match word {
            "error" if is_severity => painted(BAD, word),
            "warning" if is_severity => painted(DOUBTFUL, word),
            _ if follows_location => {
                let location = word.trim_end_matches(|c: char| !c.is_ascii_digit());
                painted(LOCATION, location) + &word[location.len()..]
            }
            _ => word.to_owned(),
        }
    };
    line.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

/// `path:line` or `path:line:column`, perhaps before punctuation.
fn is_location(word: &str) -> bool {
    word.trim_end_matches([',', ';', ':', ')']).split_once(':').is_some_and(|(path, numbers)| {
        path.contains('.') && numbers.split(':').all(|number| number.parse::<u32>().is_ok())
    })
}
