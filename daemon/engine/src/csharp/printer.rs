//! Prints chosen tokens of a C# file, with no comment between them and every `#if` that matters.

use crate::source::Span;

const CONDITIONALS: [&str; 6] = ["if", "elif", "else", "endif", "define", "undef"];

pub struct Printer<'t> {
    source: &'t str,
    /// Drops the white space that no token needs.
    is_tight: bool,
    printed: String,
    /// Where the text that is neither printed nor skipped begins.
    next: usize,
    must_break: bool,
    /// How many bytes of indentation are taken from each line.
    pub dedent: usize,
}

impl<'t> Printer<'t> {
    pub fn new(source: &'t str, is_tight: bool) -> Self {
        Self { source, is_tight, printed: String::new(), next: 0, must_break: false, dedent: 0 }
    }

    pub fn keep(&mut self, span: Span) {
        let Some(token) = self
            .source
            .get(span.start as usize..span.end as usize)
            .filter(|token| !token.is_empty() && span.start as usize >= self.next)
        else {
            return;
        };
        let gap = self.read_gap(span.start as usize);
        self.separate(gap, token);
        self.printed += token;
        self.next = span.end as usize;
    }

    pub fn skip(&mut self, span: Span) {
        self.replace(span, "");
    }

    pub fn replace(&mut self, span: Span, text: &str) {
        if (span.start as usize) < self.next {
            return;
        }
        let gap = self.read_gap(span.start as usize);
        self.must_break |= gap.contains('\n') && !self.is_tight;
        if !text.is_empty() {
            self.separate("", text);
            self.printed += text;
        }
        // A directive that opens or closes in what is dropped has its other end outside.
        let dropped = self.source.get(span.start as usize..span.end as usize).unwrap_or_default();
        unbalanced(dropped).into_iter().for_each(|line| self.whole_line(line));
        self.next = span.end as usize;
    }

    pub fn start_line(&mut self) {
        self.must_break |= self.is_tight;
    }

    /// Takes away the indentation of the line at an offset, and gives the amount that was taken before.
    pub fn dedent_to(&mut self, offset: Option<u32>) -> usize {
        let before =
            offset.and_then(|offset| self.source.get(..offset as usize)).and_then(|before| before.rsplit('\n').next());
        let indentation = before.filter(|before| before.trim().is_empty()).map_or(self.dedent, str::len);
        std::mem::replace(&mut self.dedent, indentation)
    }

    pub fn finish(mut self) -> String {
        self.read_gap(self.source.len());
        if !self.printed.is_empty() && !self.printed.ends_with('\n') {
            self.printed.push('\n');
        }
        self.printed
    }

    /// Prints the directives and inactive code up to an offset, and gives the text that it passed.
    fn read_gap(&mut self, end: usize) -> &'t str {
        let gap = self.source.get(self.next..end).unwrap_or_default();
        let mut rest = gap.trim_start();
        while !rest.is_empty() {
            let (line, later) = rest.split_at(rest.find(['\r', '\n']).unwrap_or(rest.len()));
            rest = match directive(line) {
                _ if line.starts_with("/*") => rest[2..].split_once("*/").map_or("", |(_, later)| later),
                _ if line.starts_with("//") => later,
                Some(word) if !CONDITIONALS.contains(&word) && (self.is_tight || word.ends_with("region")) => later,
                Some(_) => {
                    self.whole_line(line);
                    later
                }
                // Inactive code may hold a literal of several lines, so it is copied up to the next directive.
                None => {
                    let length = rest
                        .split_inclusive('\n')
                        .take_while(|line| directive(line).is_none_or(|word| !CONDITIONALS.contains(&word)))
                        .map(str::len)
                        .sum();
                    let (code, later) = rest.split_at(length);
                    if code.contains('\n') || self.printed.ends_with('\n') {
                        self.whole_line(code)
                    } else {
                        self.printed.extend([" ", code])
                    }
                    later
                }
            }
            .trim_start();
        }
        gap
    }

    fn whole_line(&mut self, line: &str) {
        let last = self.printed.trim_end_matches('\n').rfind('\n').map_or(0, |at| at + 1);
        // Nothing is left between the two.
        if directive(line) == Some("endif")
            && self.printed.ends_with('\n')
            && directive(&self.printed[last..]) == Some("if")
        {
            return self.printed.truncate(last);
        }
        let opening = if self.printed.is_empty() || self.printed.ends_with('\n') { "" } else { "\n" };
        self.printed.extend([opening, line.trim_end(), "\n"]);
    }

    fn separate(&mut self, gap: &str, token: &str) {
        let before = self.printed.chars().next_back().unwrap_or('\n');
        let after = token.chars().next().unwrap_or(' ');
        let breaks = std::mem::take(&mut self.must_break) || (!self.is_tight && gap.contains('\n'));
        let is_word = |c: char| c.is_alphanumeric() || !c.is_ascii() || "_@$\"'\\".contains(c);
        let is_sign = |c: char| "+-*/%&|^!<>=?:.~".contains(c);
        let would_merge = (is_word(before) && is_word(after))
            || (is_sign(before) && is_sign(after))
            || (before.is_ascii_digit() && after == '.')
            || (before == '?' && after == '[');
        if breaks && before != '\n' {
            self.printed.push('\n');
        }
        if self.printed.is_empty() || self.printed.ends_with('\n') {
            let indentation = gap.rsplit('\n').next().filter(|last| !self.is_tight && last.trim().is_empty());
            self.printed += indentation.and_then(|indentation| indentation.get(self.dedent..)).unwrap_or_default();
        } else if !gap.is_empty() && (would_merge || !self.is_tight) {
            self.printed.push(' ');
        }
    }
}

/// The word of a preprocessor directive.
fn directive(line: &str) -> Option<&str> {
    line.trim_start().strip_prefix('#')?.trim_start().split(|c: char| !c.is_ascii_alphabetic()).next()
}

/// The conditional directives whose other end is not in a stretch of code.
fn unbalanced(code: &str) -> Vec<&str> {
    let mut found: Vec<&str> = Vec::new();
    let directives = code.lines().skip(1).filter_map(|line| Some((directive(line)?, line.trim())));
    for (word, line) in directives.filter(|(word, _)| CONDITIONALS.contains(word)) {
        match found.iter().rposition(|open| directive(open) == Some("if")) {
            Some(open) if word == "endif" => found.truncate(open),
            _ => found.push(line),
        }
    }
    found
}

pub fn is_balanced(code: &str) -> bool {
    unbalanced(code).is_empty()
}
