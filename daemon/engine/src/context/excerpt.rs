//! A file at one level of detail.

use serde::Serialize;

use crate::facts::{Modifier, SymbolKind};
use crate::index::{File, Symbol};

/// Up to this many members, an outline shows them all rather than only those that matter.
const SMALL_TYPE_MEMBERS: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    Full,
    /// The chosen declarations verbatim, inside their types' outlines.
    Focused,
    /// Signatures.
    Skeleton,
}

impl Tier {
    pub fn word(self) -> &'static str {
        match self {
            Self::Full => "full",
            Self::Focused => "focused",
            Self::Skeleton => "skeleton",
        }
    }
}

pub fn excerpt(file: &File, chosen: &[Symbol], tier: Tier) -> String {
    if tier == Tier::Full {
        return file.text().as_str().to_owned();
    }
    let mut outline = Outline { chosen, tier, text: String::new() };
    let tops: Vec<_> = file
        .symbols()
        .filter(|symbol| symbol.parent().is_none() && (chosen.is_empty() || outline.leads_to_chosen(*symbol)))
        .collect();
    for of_namespace in tops.chunk_by(|a, b| a.namespace() == b.namespace()) {
        if !of_namespace[0].namespace().is_empty() {
            outline.line(0, &format!("namespace {};", of_namespace[0].namespace()));
        }
        of_namespace.iter().for_each(|top| outline.declaration(*top, 0));
    }
    outline.text
}

struct Outline<'a, 's> {
    chosen: &'a [Symbol<'s>],
    tier: Tier,
    text: String,
}

impl<'s> Outline<'_, 's> {
    fn leads_to_chosen(&self, symbol: Symbol<'s>) -> bool {
        self.chosen.iter().any(|chosen| chosen.ancestry().any(|outer| outer == symbol))
    }

    fn line(&mut self, depth: usize, text: &str) {
        self.text.extend([&" ".repeat(depth), text, "\n"]);
    }

    fn declaration(&mut self, symbol: Symbol<'s>, depth: usize) {
        let (text, span) = (symbol.file.text(), &symbol.declaration().span);
        let (first, last) = (text.line_at(span.start), text.line_at(span.end.saturating_sub(1)));
        if self.tier == Tier::Focused && self.chosen.contains(&symbol) {
            self.line(depth, &format!("// lines {first}-{last}"));
            return self.line(0, text.slice(text.span_of_lines(first, last)).trim_end());
        }
        if symbol.is(Modifier::Implicit) && symbol.kind().is_type() {
            return self.line(depth, &format!("// lines {first}-{last}: top-level statements"));
        }
        let mut members: Vec<_> = symbol.children().filter(|member| !member.is(Modifier::Implicit)).collect();
        match symbol.kind() {
            SymbolKind::Enum => self.line(
                depth,
                &format!(
                    "{} {{ {} }}",
                    symbol.signature(),
                    members.iter().map(|member| member.name()).collect::<Vec<_>>().join(", ")
                ),
            ),
            _ if members.is_empty() => self.line(depth, &format!("{};", symbol.signature())),
            _ => {
                let count = members.len();
                let is_narrowed =
                    count > SMALL_TYPE_MEMBERS && members.iter().any(|member| self.leads_to_chosen(*member));
                let is_surface = |member: &Symbol| self.tier == Tier::Focused || !member.is(Modifier::Private);
                let is_state = |member: &Symbol| {
                    self.tier == Tier::Focused && matches!(member.kind(), SymbolKind::Field | SymbolKind::Constant)
                };
                members.retain(|member| {
                    self.leads_to_chosen(*member) || is_state(member) || (!is_narrowed && is_surface(member))
                });
                self.line(depth, &format!("{} {{", symbol.signature()));
                members.iter().for_each(|member| self.declaration(*member, depth + 1));
                if is_narrowed && count > members.len() {
                    self.line(depth + 1, &format!("// {} more", count - members.len()));
                }
                self.line(depth, "}");
            }
        }
    }
}
