//! Translates Razor: its directives, and the changes between markup and code.

use std::ops::Range;

use super::lexing::{
    after, after_all, after_brackets, after_implicit_expression, after_opaque, after_space, after_word, end_of_line,
    has, is_word_byte,
};
use super::translation::{Class, Pieces};
use super::{DEFAULT_NAMESPACE, Markup, USE};

/// Markup and code may alternate this deep. Past it, markup is read as code.
const MAX_DEPTH: usize = 200;
const STATEMENTS: [&str; 9] = ["if", "for", "foreach", "while", "switch", "lock", "using", "try", "do"];
const IGNORED: [&str; 6] =
    ["page", "addTagHelper", "removeTagHelper", "tagHelperPrefix", "preservewhitespace", "section"];

pub struct Razor<'t> {
    pub source: &'t str,
    pub text: &'t [u8],
    pub at: usize,
    pub class: Class,
    /// The elements around `at`, by their names.
    pub open: Vec<Range<usize>>,
    depth: usize,
    /// Where the last expression ended. An `@` right there is no part of an address.
    code_end: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Until {
    End,
    EndOfLine,
    EndOfElement,
}

pub fn translate(source: &str, name: &str, markup: Markup) -> Class {
    let mut class = Class::new(markup, name);
    if markup == Markup::Component {
        (class.namespace, class.is_partial) = (DEFAULT_NAMESPACE.to_owned(), true);
    }
    let mut razor = Razor { source, text: source.as_bytes(), at: 0, class, open: Vec::new(), depth: 0, code_end: 0 };
    razor.markup(Until::End);
    razor.class
}

impl<'t> Razor<'t> {
    pub fn slice(&self, span: Range<usize>) -> &'t str {
        self.source.get(span).unwrap_or_default()
    }

    fn word_at(&self, at: usize) -> &'t str {
        self.slice(at..after_word(self.text, at))
    }

    fn markup(&mut self, until: Until) {
        let outside = self.open.len();
        while let Some(&byte) = self.text.get(self.at) {
            match byte {
                b'\n' | b'\r' if until == Until::EndOfLine => break,
                b'@' => self.transition(),
                b'<' if until != Until::EndOfLine => {
                    self.tag(outside);
                    if until == Until::EndOfElement && self.open.len() == outside {
                        break;
                    }
                }
                _ => self.at += 1,
            }
        }
        self.open.truncate(outside);
    }

    /// Reads what an `@` begins.
    pub fn transition(&mut self) {
        let (sign, start) = (self.at, self.at + 1);
        let word = self.word_at(start);
        let is_address =
            sign > 0 && sign != self.code_end && self.text[sign - 1].is_ascii_alphanumeric() && !word.is_empty();
        let next = after_space(self.text, start + word.len());
        self.at = start;
        match self.text.get(start) {
            Some(b'@') => self.at += 1,
            Some(b'*') => self.at = after(self.text, start + 1, "*@"),
            Some(b'{') => self.block(false),
            Some(b'(') => self.expression(after_brackets(self.text, start)),
            _ if is_address || word.is_empty() || word.starts_with(|c: char| c.is_ascii_digit()) => {}
            _ if matches!(word, "code" | "functions") && has(self.text, next, "{") => self.members(next),
            _ if STATEMENTS.contains(&word) && (has(self.text, next, "(") || has(self.text, next, "{")) => {
                self.statement()
            }
            _ if word == "await" && matches!(self.word_at(next), "foreach" | "using") => self.statement(),
            _ if self.directive(word, sign) => {}
            _ => self.expression(after_implicit_expression(self.text, start)),
        }
    }

    fn expression(&mut self, end: usize) {
        let sign = self.at - 1;
        self.class.body.write(USE, sign);
        self.code_with_templates(self.at..end);
        self.class.body.write("\n);", sign);
        self.at = end.max(self.at);
        self.code_end = self.at;
    }

    /// An expression, which may hold markup as `@<p>…</p>`.
    pub fn code_with_templates(&mut self, span: Range<usize>) {
        let mut copied = span.start;
        self.within(span.clone(), |razor| {
            if has(razor.text, razor.at, "@<") && razor.depth < MAX_DEPTH {
                razor.class.body.copy(copied..razor.at);
                razor.template();
                copied = razor.at;
            } else {
                razor.at = after_opaque(razor.text, razor.at).unwrap_or(razor.at + 1);
            }
        });
        self.class.body.copy(copied..span.end);
    }

    /// Repeats a step through a stretch. Nothing that is left open there reads past it, or the rest would be read twice.
    pub fn within(&mut self, span: Range<usize>, mut step: impl FnMut(&mut Self)) {
        let whole = self.text;
        (self.text, self.at) = (whole.get(..span.end).unwrap_or(whole), span.start);
        while self.at < self.text.len() {
            step(self);
        }
        self.text = whole;
    }

    fn template(&mut self) {
        self.class.body.write("() => ", self.at);
        self.at += 1;
        self.nested(Until::EndOfElement);
    }

    fn nested(&mut self, until: Until) {
        self.depth += 1;
        self.class.body.write("{", self.at);
        self.markup(until);
        self.class.body.write("}", self.at.saturating_sub(1));
        self.depth -= 1;
    }

    /// `if`, `for` and their kin, with each `else`, `catch` and `finally` that follows.
    fn statement(&mut self) {
        let first = self.word_at(self.at);
        loop {
            let start = self.at;
            while let Some(byte) = self.text.get(self.at).filter(|byte| !b"{;<@".contains(byte)) {
                self.at = if *byte == b'(' { after_brackets(self.text, self.at) } else { self.at + 1 };
            }
            self.class.body.copy(start..self.at);
            if !has(self.text, self.at, "{") {
                self.class.body.write(";", start);
                return;
            }
            self.block(true);
            let next = after_space(self.text, self.at);
            if !matches!((first, self.word_at(next)), ("if", "else") | ("try", "catch" | "finally") | ("do", "while")) {
                return;
            }
            self.class.body.write(" ", self.at);
            self.at = next;
        }
    }

    fn members(&mut self, brace: usize) {
        self.at = brace;
        std::mem::swap(&mut self.class.body, &mut self.class.members);
        self.block(false);
        std::mem::swap(&mut self.class.body, &mut self.class.members);
    }

    /// Code between braces. Markup may stand wherever a statement may.
    fn block(&mut self, keeps_braces: bool) {
        let mut copied = self.at + usize::from(!keeps_braces);
        let (mut braces, mut starts_statement) = (0, true);
        self.depth += 1;
        while let Some(&byte) = self.text.get(self.at) {
            let next = self.text.get(self.at + 1).copied().unwrap_or_default();
            let is_markup = match byte {
                b'<' => starts_statement && (is_word_byte(next) || next == b'!'),
                b'@' => b"*<:".contains(&next) || (starts_statement && (is_word_byte(next) || b"({".contains(&next))),
                _ => false,
            };
            if is_markup && self.depth < MAX_DEPTH {
                self.class.body.copy(copied..self.at);
                match (byte, next) {
                    (b'<', _) => self.nested(Until::EndOfElement),
                    (_, b'<') => self.template(),
                    (_, b':') => {
                        self.at += 2;
                        self.nested(Until::EndOfLine);
                    }
                    _ => self.transition(),
                }
                copied = self.at;
                continue;
            }
            braces += i32::from(byte == b'{') - i32::from(byte == b'}');
            let is_directive = byte == b'#' && starts_statement;
            let is_comment = byte == b'/' && b"/*".contains(&next);
            if !(byte.is_ascii_whitespace() || is_directive || is_comment) {
                starts_statement = b"{};:".contains(&byte);
            }
            let end = is_directive.then(|| end_of_line(self.text, self.at));
            self.at = end.or(after_opaque(self.text, self.at)).unwrap_or(self.at + 1);
            if braces == 0 {
                break;
            }
        }
        self.depth -= 1;
        let end = self.at - usize::from(braces == 0 && !keeps_braces);
        self.class.body.copy(copied..end).write("\n", end);
    }

    /// False if the word is no directive here.
    fn directive(&mut self, word: &str, sign: usize) -> bool {
        let before = self.text[..sign].iter().rev().find(|byte| !matches!(byte, b' ' | b'\t'));
        if before.is_some_and(|byte| !b"\r\n".contains(byte)) {
            return false;
        }
        let start = after_all(self.text, self.at + word.len(), |byte| byte == b' ' || byte == b'\t');
        let end = end_of_line(self.text, start);
        if start == self.at + word.len() && start < end {
            return false;
        }
        let line = self.slice(start..end).split("@*").next().unwrap_or_default();
        let value = start..start + line.trim_end().trim_end_matches(';').len();
        let written = self.slice(value.clone());
        let alone = |span: Range<usize>| {
            let mut pieces = Pieces::default();
            pieces.copy(span);
            pieces
        };
        let class = &mut self.class;
        match (word, class.markup) {
            ("using", _) => _ = class.usings.write("using ", sign).copy(value.clone()).write(";\n", sign),
            ("namespace", _) => written.clone_into(&mut class.namespace),
            ("inherits", _) => class.bases.insert(0, alone(value.clone())),
            ("implements", _) => class.bases.push(alone(value.clone())),
            ("attribute", _) => _ = class.attributes.copy(value.clone()),
            ("inject", _) => {
                class.members.write("[Inject] private ", sign).copy(value.clone()).write(" { get; set; }\n", value.end);
            }
            ("model", Markup::View) => {
                class.members.write("public ", sign).copy(value.clone()).write(" Model { get; }\n", value.end);
            }
            ("layout", Markup::Component) => {
                class.attributes.write("[Layout(typeof(", sign).copy(value.clone()).write("))]", sign);
            }
            ("typeparam", Markup::Component) => class.type_parameters.push(alone(start..after_word(self.text, start))),
            ("rendermode", Markup::Component) => {
                let mode = value.start + usize::from(written.starts_with('@'))..value.end;
                class.body.write(USE, sign).copy(mode).write(");", sign);
            }
            _ if IGNORED.contains(&word) => {}
            _ => return false,
        }
        // A section's markup may follow on its line.
        self.at = if word == "section" { start } else { value.end };
        true
    }
}
