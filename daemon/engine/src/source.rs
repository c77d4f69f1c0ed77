//! Decoded text and its lines.

use std::ops::Range;
use std::sync::OnceLock;

/// A stretch of a file, in bytes of its decoded text.
pub type Span = Range<u32>;

#[derive(Default)]
pub struct Text {
    text: String,
    line_starts: Box<[u32]>,
    /// For each character that is not ASCII: the offset after it, in UTF-16 units and in bytes.
    wide_characters: OnceLock<Box<[(u32, u32)]>>,
}

impl Text {
    pub fn new(text: String) -> Self {
        let bytes = text.as_bytes();
        let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        let line_starts = std::iter::once(0).chain(breaks.map(|at| at as u32 + 1)).collect();
        Self { text, line_starts, wide_characters: OnceLock::new() }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.start as usize..span.end as usize).unwrap_or_default()
    }

    /// The line that holds an offset, counting from 1.
    pub fn line_at(&self, offset: u32) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset).max(1) as u32
    }

    /// The one place where the compiler's offsets become ours.
    pub fn offset_of_utf16(&self, units: u32) -> u32 {
        let wide = self.wide_characters.get_or_init(|| {
            let mut shift = 0;
            let after = |(at, c): (usize, char)| {
                shift += c.len_utf8() - c.len_utf16();
                ((at + c.len_utf8() - shift) as u32, (at + c.len_utf8()) as u32)
            };
            self.text.char_indices().filter(|(_, c)| !c.is_ascii()).map(after).collect()
        });
        let (before_units, before_bytes) =
            wide[..wide.partition_point(|(after, _)| *after <= units)].last().copied().unwrap_or_default();
        before_bytes + (units - before_units)
    }

    pub fn line_count(&self) -> u32 {
        self.line_at((self.text.len() as u32).saturating_sub(1))
    }

    /// From the start of line `first` to the end of line `last`, with its line break.
    pub fn span_of_lines(&self, first: u32, last: u32) -> Span {
        let start_of = |line: u32| self.line_starts.get(line as usize).copied().unwrap_or(self.text.len() as u32);
        start_of(first.saturating_sub(1))..start_of(last)
    }

    pub fn line(&self, line: u32) -> &str {
        self.slice(self.span_of_lines(line, line)).trim_end_matches(['\r', '\n'])
    }
}

/// Text on one line, with each run of white space as one space.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").replace("( ", "(")
}

/// At most `limit` bytes of text, with an ellipsis where it was cut.
pub fn shorten(text: &str, limit: usize) -> String {
    if text.len() <= limit { text.to_owned() } else { format!("{}…", &text[..text.floor_char_boundary(limit)]) }
}
