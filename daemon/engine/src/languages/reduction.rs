//! Reduction by a language's table. Layout stays, since in some of them it is syntax.

use super::Language;
use super::extraction::preorder;
use crate::facts::SymbolKind;
use crate::level::Level;

impl Language {
    pub fn reduce(&self, text: &str, level: Level) -> Option<String> {
        if text.len() > super::MAX_PARSED_BYTES {
            return None;
        }
        let tree = self.parse(text)?;
        let mut reduced = String::new();
        let mut next = 0;
        for node in preorder(&tree) {
            let declared =
                (level >= Level::Skeleton && node.start_byte() >= next).then(|| self.declared(node, text)).flatten();
            let (range, replacement) = match declared {
                _ if node.start_byte() < next => continue,
                _ if node.kind().ends_with("comment") || self.imports.contains(&node.kind()) => (node.byte_range(), ""),
                Some(found)
                    if matches!(found.kind, SymbolKind::Function | SymbolKind::Constructor) && found.body.is_some() =>
                {
                    let whole = node
                        .parent()
                        .filter(|outer| outer.kind() == "decorated_definition" || outer.kind() == "lexical_declaration")
                        .unwrap_or(node);
                    match found.body {
                        Some(body) if found.is_public || level < Level::PublicApi || whole != node => {
                            (body.byte_range(), self.empty_body)
                        }
                        _ => (node.byte_range(), self.stand_in(node)),
                    }
                }
                Some(found)
                    if level == Level::PublicApi
                        && !found.is_public
                        && found.kind.is_type()
                        && node.parent().is_some_and(|outer| outer.parent().is_none()) =>
                {
                    (node.byte_range(), "")
                }
                // A literal's blank lines are its own.
                _ if node.kind().contains("string") || node.kind() == "text_block" => {
                    (node.byte_range(), text.get(node.byte_range())?)
                }
                _ => continue,
            };
            push_tidy(&mut reduced, text.get(next..range.start)?);
            reduced += replacement;
            next = range.end;
        }
        push_tidy(&mut reduced, text.get(next..)?);
        Some(reduced)
    }

    /// A Python class cannot be left empty.
    fn stand_in(&self, dropped: tree_sitter::Node) -> &'static str {
        if dropped.parent().is_some_and(|holder| holder.kind() == "block")
            && dropped.prev_named_sibling().is_none()
            && self.family == "python"
        {
            self.empty_body
        } else {
            ""
        }
    }
}

/// Adds code without blank lines or white space at the ends of lines.
fn push_tidy(reduced: &mut String, code: &str) {
    for (position, line) in code.split('\n').enumerate() {
        if position > 0 {
            reduced.truncate(reduced.trim_end().len());
            if !reduced.is_empty() {
                reduced.push('\n');
            }
        }
        *reduced += line;
    }
}
