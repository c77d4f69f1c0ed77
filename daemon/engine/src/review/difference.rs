//! A change as text: every changed line, below the signature of the member that it is in.

use crate::context::Coverage;
use crate::context::excerpt::Excerpt;
use crate::edits::Change;
use crate::index::{File, Symbol};
use crate::source::shorten;

const MAX_SIGNATURE_BYTES: usize = 240;

struct Writer<'s> {
    text: String,
    /// The member whose signature the reader saw last.
    within: Option<Symbol<'s>>,
}

/// `around` is the number of unchanged lines on each side of a change.
pub fn excerpt(change: &Change, around: usize) -> Excerpt {
    let old = change.old.as_deref();
    let new = change.new.as_deref();
    let mut writer = Writer { text: String::new(), within: None };
    let mut coverage = Coverage::of(new);
    match (old, new) {
        (None, Some(new)) => coverage.add_lines(1, new.text().line_count()),
        _ => coverage.add_difference(old.map(|old| old.content.hash).unwrap_or_default()),
    }
    let mut shown_to = None;
    for (position, hunk) in change.hunks.iter().enumerate() {
        let first = hunk.new.start.saturating_sub(around).max(shown_to.unwrap_or(0));
        let with_added_lines = if hunk.new.is_empty() { None } else { new };
        let with_removed_lines = if hunk.old.is_empty() { None } else { old };
        let member = with_added_lines
            .and_then(|new| new.symbol_on_line(hunk.new.start as u32 + 1))
            .or_else(|| with_removed_lines?.symbol_on_line(hunk.old.start as u32 + 1));
        let start = member.map_or(0, |member| member.line() as usize);
        let is_new_side = member.zip(new).is_some_and(|(member, new)| std::ptr::eq(member.file, new));
        let is_in_sight = if is_new_side { first..hunk.new.end + around } else { hunk.old.clone() }
            .contains(&start.saturating_sub(1));
        let is_known = member.is_none_or(|member| {
            writer.within.is_some_and(|known| known.name() == member.name() && known.signature() == member.signature())
        });
        let needs_signature = !is_in_sight && !is_known;
        if old.is_some() && new.is_some() && (shown_to != Some(first) || needs_signature) {
            let signature = match member {
                Some(member) if needs_signature => format!(" {}", shorten(&member.signature(), MAX_SIGNATURE_BYTES)),
                _ => String::new(),
            };
            writer.text += &format!("@@ {}{signature}\n", first + 1);
        }
        writer.within = with_added_lines.and_then(|new| new.symbol_on_line(hunk.new.end as u32)).or(member);
        let next = change
            .hunks
            .get(position + 1)
            .map_or(new.map_or(0, |new| new.text().line_count() as usize), |next| next.new.start);
        let last = (hunk.new.end + around).min(next).max(hunk.new.end);
        writer.lines(' ', new, first..hunk.new.start);
        writer.lines('-', old, hunk.old.clone());
        writer.lines('+', new, hunk.new.clone());
        writer.lines(' ', new, hunk.new.end..last);
        shown_to = Some(last);
    }
    if change.hunks.is_empty() && old.zip(new).is_none_or(|(old, new)| old.path == new.path) {
        let is_text = [old, new].into_iter().flatten().any(|file| !file.text().as_str().is_empty());
        writer.text +=
            if is_text { "(only its line ends, encoding or mode differ)" } else { "(empty, binary or too large)" };
    }
    Excerpt { text: writer.text, coverage }
}

impl Writer<'_> {
    fn lines(&mut self, sign: char, file: Option<&File>, lines: std::ops::Range<usize>) {
        for (file, line) in file.into_iter().flat_map(|file| lines.clone().map(move |line| (file, line as u32 + 1))) {
            self.text.push(sign);
            self.text.extend([file.shown(file.text().span_of_lines(line, line)).trim_end_matches(['\r', '\n']), "\n"]);
        }
    }
}
