//! Finds `#if` branches and merge conflict markers, and blanks them without moving any offset.

use std::borrow::Cow;

use crate::facts::Branch;
use crate::source::Span;

const MAX_VARIANTS: usize = 8;
const CONFLICT_MARKERS: [&str; 4] = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];

#[derive(Default)]
pub struct Directives {
    lines: Vec<Span>,
    pub branches: Vec<Branch>,
}

/// One choice of a branch from each directive.
pub struct Variant {
    inactive: Vec<Span>,
    /// The branches that no earlier variant had.
    pub fresh: Vec<Span>,
}

/// A directive whose `#endif` has not come yet.
struct Open {
    branches: Vec<usize>,
    tested: Vec<String>,
    has_else: bool,
}

impl Directives {
    pub fn scan(text: &str) -> Self {
        let mut found = Self::default();
        if !text.contains("endif") && !text.contains("#if") && !text.contains(CONFLICT_MARKERS[0]) {
            return found;
        }
        let mut open: Vec<Open> = Vec::new();
        for line in code_lines(text) {
            let content = text[line.start as usize..line.end as usize].trim();
            let Some((word, condition)) = classify(content) else { continue };
            if word == "if" {
                open.push(Open { branches: Vec::new(), tested: Vec::new(), has_else: false });
            }
            found.lines.push(line.clone());
            let Some(current) = open.last_mut() else { continue };
            if let Some(&last) = current.branches.last() {
                found.branches[last].span.end = line.start;
            }
            if word == "endif" {
                let arms = current.branches.len() as u32 + u32::from(!current.has_else);
                current.branches.iter().for_each(|&branch| found.branches[branch].arms = arms);
                open.pop();
                continue;
            }
            let own = (word != "else").then(|| condition.to_owned());
            let parts: Vec<_> =
                current.tested.iter().map(|earlier| negate(earlier)).chain(own.clone().map(grouped)).collect();
            current.has_else |= own.is_none();
            current.tested.extend(own);
            found.branches.push(Branch {
                span: line.end..text.len() as u32,
                condition: parts.join(" && "),
                directive: current.branches.first().map_or(line.start, |&first| found.branches[first].directive),
                arm: current.branches.len() as u32,
                arms: u32::MAX,
            });
            current.branches.push(found.branches.len() - 1);
        }
        found
    }

    pub fn with_every_branch<'a>(&self, text: &'a str) -> Cow<'a, [u8]> {
        blanked(text, self.lines.iter())
    }

    pub fn with_only<'a>(&self, text: &'a str, variant: &Variant) -> Cow<'a, [u8]> {
        blanked(text, self.lines.iter().chain(&variant.inactive))
    }

    /// Few variants that together hold every branch.
    pub fn variants(&self) -> Vec<Variant> {
        let within = |inner: &Span, outer: &Span| outer.start <= inner.start && inner.end <= outer.end;
        let mut unseen: Vec<&Span> = self.branches.iter().map(|branch| &branch.span).collect();
        let mut variants = Vec::new();
        while !unseen.is_empty() && variants.len() < MAX_VARIANTS {
            let chosen_arm = |directive: u32| {
                let mut arms = self.branches.iter().filter(|branch| branch.directive == directive);
                arms.find(|branch| unseen.iter().any(|span| within(span, &branch.span))).map_or(0, |branch| branch.arm)
            };
            let rejected = self.branches.iter().filter(|branch| branch.arm != chosen_arm(branch.directive));
            let inactive: Vec<Span> = rejected.map(|branch| branch.span.clone()).collect();
            let fresh = unseen.extract_if(.., |span| !inactive.iter().any(|off| within(span, off))).cloned().collect();
            variants.push(Variant { inactive, fresh });
        }
        variants
    }
}

/// A conflict is read like a directive with one branch for each side.
fn classify(line: &str) -> Option<(&str, &str)> {
    if let Some(marker) = CONFLICT_MARKERS.iter().position(|marker| line.starts_with(marker)) {
        return Some([("if", "OURS"), ("elif", "BASE"), ("else", ""), ("endif", "")][marker]);
    }
    let rest = line.strip_prefix('#')?.trim_start();
    let (word, condition) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len()));
    let condition = condition.split("//").next().unwrap_or_default().trim();
    matches!(word, "if" | "elif" | "else" | "endif").then_some((word, condition))
}

/// Ready to be joined with `&&`.
fn grouped(condition: String) -> String {
    if condition.contains("||") { format!("({condition})") } else { condition }
}

fn negate(condition: &str) -> String {
    let is_symbol = |text: &str| text.chars().all(|c| c.is_alphanumeric() || c == '_');
    match condition.strip_prefix('!') {
        Some(symbol) if is_symbol(symbol) => symbol.to_owned(),
        _ if is_symbol(condition) => format!("!{condition}"),
        _ => format!("!({condition})"),
    }
}

/// The lines that do not start inside a comment or a string.
fn code_lines(text: &str) -> Vec<Span> {
    let bytes = text.as_bytes();
    let end_of_line = |from: usize| memchr::memchr2(b'\n', b'\r', &bytes[from..]).map_or(bytes.len(), |at| from + at);
    let after =
        |from: usize, closer: &[u8]| memchr::memmem::find(&bytes[from..], closer).map(|at| from + at + closer.len());
    let mut lines = Vec::new();
    let mut at = 0;
    while at < bytes.len() {
        let end = end_of_line(at);
        lines.push(at as u32..end as u32);
        if bytes[at..end].trim_ascii_start().starts_with(b"#") {
            at = end;
        }
        while at < bytes.len() && !matches!(bytes[at], b'\n' | b'\r') {
            at = match &bytes[at..] {
                [b'/', b'/', ..] => end_of_line(at),
                [b'/', b'*', ..] => after(at + 2, b"*/").unwrap_or(bytes.len()),
                [b'@', b'"', ..] => end_of_verbatim(bytes, at + 2),
                [b'@', b'$', b'"', ..] => end_of_verbatim(bytes, at + 3),
                rest @ [b'"', b'"', b'"', ..] => {
                    let quotes = rest.iter().take_while(|&&byte| byte == b'"').count();
                    after(at + quotes, &rest[..quotes]).unwrap_or(bytes.len())
                }
                [quote @ (b'"' | b'\''), ..] => end_of_quoted(bytes, at + 1, *quote),
                _ => at + 1,
            };
        }
        at += 1;
    }
    lines
}

fn end_of_verbatim(bytes: &[u8], mut at: usize) -> usize {
    while let Some(quote) = memchr::memchr(b'"', &bytes[at..]) {
        at += quote + 1;
        if bytes.get(at) != Some(&b'"') {
            return at;
        }
        at += 1;
    }
    bytes.len()
}

fn end_of_quoted(bytes: &[u8], mut at: usize, quote: u8) -> usize {
    loop {
        match bytes.get(at..).unwrap_or_default() {
            [] | [b'\n' | b'\r', ..] => return at.min(bytes.len()),
            [b'\\', b'\\' | b'"' | b'\'', ..] => at += 2,
            [byte, ..] if *byte == quote => return at + 1,
            _ => at += 1,
        }
    }
}

/// Also hides what the grammar stumbles on but the language allows: NUL, and a lone carriage return.
fn blanked<'a, 'b>(text: &'a str, spans: impl Iterator<Item = &'b Span>) -> Cow<'a, [u8]> {
    let original = text.as_bytes();
    let mut bytes = Cow::Borrowed(original);
    for span in spans {
        bytes.to_mut()[span.start as usize..span.end as usize].fill(b' ');
    }
    for at in memchr::memchr2_iter(0, b'\r', original).filter(|&at| !original[at..].starts_with(b"\r\n")) {
        bytes.to_mut()[at] = if original[at] == 0 { b' ' } else { b'\n' };
    }
    bytes
}
