//! C# that is put together from stretches of a markup file and from text of our own.

use std::ops::Range;

use super::Markup;
use crate::csharp::{self, NotParsed};
use crate::facts::{Facts, Modifier};
use crate::source::Span;

enum Piece {
    Copied(Range<usize>),
    /// With the place in the markup that it stands for.
    Written(String, usize),
}

#[derive(Default)]
pub struct Pieces(Vec<Piece>);

impl Pieces {
    pub fn copy(&mut self, span: Range<usize>) -> &mut Self {
        if !span.is_empty() {
            self.0.push(Piece::Copied(span));
        }
        self
    }

    pub fn write(&mut self, text: &str, at: usize) -> &mut Self {
        if !text.is_empty() {
            self.0.push(Piece::Written(text.to_owned(), at));
        }
        self
    }

    pub fn append(&mut self, other: Self) -> &mut Self {
        self.0.extend(other.0);
        self
    }
}

/// The parts of the class that a markup file declares.
pub struct Class {
    pub markup: Markup,
    pub name: String,
    pub namespace: String,
    /// Whether C# can name it and add to it.
    pub is_partial: bool,
    pub usings: Pieces,
    pub attributes: Pieces,
    pub type_parameters: Vec<Pieces>,
    pub bases: Vec<Pieces>,
    pub members: Pieces,
    /// The statements that the markup itself runs.
    pub body: Pieces,
}

impl Class {
    pub fn new(markup: Markup, name: &str) -> Self {
        Self {
            markup,
            name: name.to_owned(),
            namespace: String::new(),
            is_partial: false,
            usings: Pieces::default(),
            attributes: Pieces::default(),
            type_parameters: Vec::new(),
            bases: Vec::new(),
            members: Pieces::default(),
            body: Pieces::default(),
        }
    }

    pub fn facts(self, source: &str) -> Result<Facts, NotParsed> {
        let method = self.markup.method();
        let map = SourceMap::of(self.assembled(), source);
        let mut facts = csharp::extract(&map.text)?;
        facts.nodes.iter_mut().for_each(|node| node.at = map.start(node.at));
        facts.branches.iter_mut().for_each(|branch| {
            (branch.span, branch.directive) = (map.span(&branch.span), map.start(branch.directive));
        });
        // They may be the translation's own.
        facts.syntax_errors.clear();
        for declaration in &mut facts.declarations {
            let is_written = !map.is_copied(declaration.at);
            declaration.at = map.start(declaration.at);
            (declaration.span, declaration.header) = (map.span(&declaration.span), map.span(&declaration.header));
            if is_written {
                declaration.modifiers = declaration.modifiers.with(Modifier::Implicit);
            }
            if is_written && (declaration.parent.is_none() || facts.strings.get(declaration.name) == method) {
                (declaration.span, declaration.header) = (0..source.len() as u32, 0..0);
            }
        }
        Ok(facts)
    }

    /// The markup's own method comes last, so that whatever of it does not parse spoils no member.
    fn assembled(self) -> Pieces {
        let mut all = self.usings;
        if !self.namespace.is_empty() {
            all.write(&format!("namespace {};\n", self.namespace), 0);
        }
        let modifiers = if self.is_partial { "public partial" } else { "internal" };
        all.append(self.attributes).write(&format!("{modifiers} class @{}", self.name), 0);
        for (list, opening, closing) in [(self.type_parameters, "<", ">"), (self.bases, " : ", "")] {
            let count = list.len();
            for (position, item) in list.into_iter().enumerate() {
                all.write(if position == 0 { opening } else { ", " }, 0).append(item);
                all.write(if position + 1 == count { closing } else { "" }, 0);
            }
        }
        all.write(" {\n", 0).append(self.members);
        all.write(&format!("\nprivate async void {}() {{\n", self.markup.method()), 0);
        all.append(self.body).write("\n}}", 0);
        all
    }
}

struct SourceMap {
    text: String,
    /// For each piece: where it starts in the C#, where in the markup, and whether it is a copy.
    pieces: Vec<(u32, u32, bool)>,
}

impl SourceMap {
    fn of(all: Pieces, source: &str) -> Self {
        let mut map = Self { text: String::new(), pieces: Vec::with_capacity(all.0.len()) };
        for piece in &all.0 {
            let (text, origin, is_copy) = match piece {
                Piece::Copied(span) => (source.get(span.clone()).unwrap_or_default(), span.start, true),
                Piece::Written(text, at) => (&**text, *at, false),
            };
            map.pieces.push((map.text.len() as u32, origin as u32, is_copy));
            map.text.push_str(text);
        }
        map
    }

    fn piece(&self, offset: u32) -> (u32, u32, bool) {
        let before = &self.pieces[..self.pieces.partition_point(|(start, ..)| *start <= offset)];
        before.last().copied().unwrap_or_default()
    }

    fn is_copied(&self, offset: u32) -> bool {
        self.piece(offset).2
    }

    fn start(&self, offset: u32) -> u32 {
        let (start, origin, is_copy) = self.piece(offset);
        origin + if is_copy { offset - start } else { 0 }
    }

    fn span(&self, span: &Span) -> Span {
        let (start, last) = (self.start(span.start), span.end.saturating_sub(1));
        start..(self.start(last) + u32::from(self.is_copied(last))).max(start)
    }
}
