//! Marks what a terminal colours in an answer's text: the verdict, locations and diffs.

use fuse_proto::{Answer, Highlight, Outcome, Style};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// Source or Markdown, in which any word may stand anywhere.
    Verbatim,
    /// Rows with locations.
    Rows,
    /// Rows below a verdict, and perhaps a diff.
    Verdict,
}

pub fn of(answer: &Answer, layout: Layout) -> Vec<Highlight> {
    let mut marks = Marks { found: Vec::new() };
    if layout == Layout::Verbatim {
        return marks.found;
    }
    let mut is_in_diff = false;
    for (start, line) in pieces(&answer.body, '\n', 0) {
        is_in_diff |= layout == Layout::Verdict && line.starts_with("--- ");
        match line.split_once(':') {
            Some((word, _)) if start == 0 && layout == Layout::Verdict => {
                marks.add(0, word, style_of(answer.outcome()))
            }
            Some(("index", _)) => marks.add(start, line, Style::Aside),
            _ if is_in_diff && line.starts_with('+') => marks.add(start, line, Style::Added),
            _ if is_in_diff && line.starts_with('-') => marks.add(start, line, Style::Removed),
            _ if is_in_diff && line.starts_with("@@") => marks.add(start, line, Style::Location),
            _ if is_in_diff && line.starts_with(' ') => {}
            _ => marks.add_row(start, line),
        }
    }
    marks.found
}

struct Marks {
    found: Vec<Highlight>,
}

impl Marks {
    fn add(&mut self, start: usize, text: &str, style: Style) {
        self.found.push(Highlight { start: start as u32, end: (start + text.len()) as u32, style: style.into() });
    }

    fn add_row(&mut self, start: usize, line: &str) {
        let mut follows_location = false;
        for (at, word) in pieces(line, ' ', start) {
            let location = location_in(word);
            match (word, location) {
                ("error", _) if follows_location => self.add(at, word, Style::Bad),
                ("warning", _) if follows_location => self.add(at, word, Style::Doubtful),
                (_, Some(location)) => self.add(at, location, Style::Location),
                _ => {}
            }
            follows_location = location.is_some();
        }
    }
}

/// Each with its offset, counted from `start`.
fn pieces(text: &str, separator: char, start: usize) -> impl Iterator<Item = (usize, &str)> {
    text.split(separator).scan(start, |next, piece| Some((std::mem::replace(next, *next + piece.len() + 1), piece)))
}

fn style_of(outcome: Outcome) -> Style {
    match outcome {
        Outcome::Answered => Style::Good,
        Outcome::Negative => Style::Bad,
        Outcome::Abstained | Outcome::Running => Style::Doubtful,
    }
}

/// `path:line` or `path:line:column`, without the punctuation after it.
fn location_in(word: &str) -> Option<&str> {
    let bare = word.trim_end_matches([',', ';', ':', ')']);
    let (path, numbers) = bare.split_once(':')?;
    (path.contains('.') && numbers.split(':').all(|number| number.parse::<u32>().is_ok())).then_some(bare)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_the_verdict_locations_and_the_diff() {
        let body = "errors (oracle): 1 error\nä/A.cs:3:4 error CS1: see B.cs:7, error\n--- a/A.cs\n x A.cs:1\n+y\nindex: ready";
        let answer = Answer::new(body.to_owned(), Outcome::Negative);
        let marked = |mark: &Highlight| format!("{:?} {}", mark.style(), &body[mark.start as usize..mark.end as usize]);
        assert_eq!(
            of(&answer, Layout::Verdict).iter().map(marked).collect::<Vec<_>>(),
            [
                "Bad errors (oracle)",
                "Location ä/A.cs:3:4",
                "Bad error",
                "Location B.cs:7",
                "Bad error",
                "Removed --- a/A.cs",
                "Added +y",
                "Aside index: ready"
            ]
        );
        assert_eq!(of(&answer, Layout::Verbatim), []);
    }
}
