//! Digests of a C# file that tell a change in a body from any other.

use super::{File, Symbol};
use crate::facts::{Modifier, SymbolKind};
use crate::source::Span;

#[derive(Default)]
pub struct Digests {
    /// Of the text around the bodies, without its layout and its comment lines.
    pub declarations: u64,
    /// In the order of their symbols.
    pub bodies: Vec<Body>,
}

/// A member whose code runs only when it is called.
#[derive(Clone, Copy)]
pub struct Body {
    pub symbol: u32,
    /// Of the names of its types, and of all that stands before its code.
    pub signature: u64,
    pub code: u64,
}

pub fn digest<'t>(parts: impl IntoIterator<Item = &'t [u8]>) -> u64 {
    let mut hasher = blake3::Hasher::new();
    parts.into_iter().for_each(|part| _ = hasher.update(part).update(&[0]));
    let hash = hasher.finalize();
    u64::from_le_bytes(std::array::from_fn(|at| hash.as_bytes()[at]))
}

impl Digests {
    pub(super) fn of(file: &File) -> Self {
        let text = file.text();
        // With this directive, a compiled method may claim any line.
        let has_true_lines = !text.as_str().contains("#line");
        let mut outside = String::new();
        let mut bodies = Vec::new();
        let mut end = 0;
        for symbol in file.symbols().take(if has_true_lines { usize::MAX } else { 0 }) {
            let Some(code) = code_of(symbol).filter(|code| code.start >= end) else { continue };
            let accessors = if symbol.kind() == SymbolKind::Method { String::new() } else { symbol.accessors() };
            let head = text.slice(symbol.declaration().span.start..code.start);
            let signature =
                digest([&symbol.qualified_name(), &*accessors].into_iter().chain(head.lines()).map(str::as_bytes));
            bodies.push(Body {
                symbol: symbol.index,
                signature,
                code: digest(text.slice(code.clone()).lines().map(str::as_bytes)),
            });
            outside.extend([text.slice(end..code.start), "\n"]);
            end = code.end;
        }
        outside += text.slice(end..text.as_str().len() as u32);
        let lines = outside.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("//"));
        let signatures: Vec<_> = bodies.iter().flat_map(|body| body.signature.to_le_bytes()).collect();
        Self { declarations: digest(lines.map(str::as_bytes).chain([&signatures[..]])), bodies }
    }

    pub fn body_of(&self, symbol: Symbol) -> Option<Body> {
        self.bodies.binary_search_by_key(&symbol.index, |body| body.symbol).ok().map(|at| self.bodies[at])
    }
}

fn code_of(symbol: Symbol) -> Option<Span> {
    let span = symbol.declaration().header.end..symbol.declaration().span.end;
    if symbol.is(Modifier::Implicit) || span.is_empty() {
        return None;
    }
    let code = symbol.file.text().slice(span.clone()).trim();
    let has_code = match symbol.kind() {
        SymbolKind::Method | SymbolKind::Constructor | SymbolKind::Operator => code.len() > 1,
        // An initializer runs with a constructor, and an automatic accessor has nothing to change.
        SymbolKind::Property | SymbolKind::Indexer => {
            code.starts_with("=>") || (code.ends_with('}') && (code.contains("=>") || code.matches('{').count() > 1))
        }
        _ => false,
    };
    has_code.then_some(span)
}
