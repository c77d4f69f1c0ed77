//! Translates XAML's markup extensions, such as `{Binding Total, Converter={StaticResource Money}}`.

use std::ops::Range;

use roxmltree::Node;

use super::UNKNOWN;
use super::lexing::{after_all, after_space, after_word};
use super::translation::Pieces;
use super::xaml::{Sources, Xaml, is_path};

const MAX_NESTING: usize = 16;

pub struct Extension<'t> {
    name: Range<usize>,
    /// Each with its name, which is empty for one that goes by its position.
    arguments: Vec<(&'t str, Range<usize>)>,
}

impl<'t> Extension<'t> {
    pub fn at(source: &'t str, value: Range<usize>) -> Option<Self> {
        let written = source.get(value.clone())?.trim_end();
        (written.starts_with('{') && written.ends_with('}') && !written.starts_with("{}")).then_some(())?;
        let text = &source.as_bytes()[..value.start + written.len() - 1];
        let start = after_space(text, value.start + 1);
        let name = start..after_all(text, start, |byte| !byte.is_ascii_whitespace());
        let mut arguments = Vec::new();
        let (mut from, mut depth, mut is_quoted) = (name.end, 0, false);
        for at in name.end..=text.len() {
            let byte = text.get(at).copied();
            is_quoted ^= byte == Some(b'\'');
            depth += byte.map_or(0, |byte| i32::from(b"{(".contains(&byte)) - i32::from(b"})".contains(&byte)));
            if byte.is_none() || (byte == Some(b',') && depth == 0 && !is_quoted) {
                let first = after_space(&text[..at], from);
                let equals = after_space(&text[..at], after_word(&text[..at], first));
                let is_named = equals < at && text[equals] == b'=';
                let start = if is_named { after_space(&text[..at], equals + 1) } else { first };
                let key = if is_named { source.get(first..equals)?.trim_end() } else { "" };
                arguments.push((key, start..start + source.get(start..at)?.trim_end().len()));
                from = at + 1;
            }
        }
        Some(Self { name, arguments })
    }

    /// The first that goes by its position, or one of these names.
    pub fn argument(&self, names: &[&str]) -> Option<Range<usize>> {
        let is_it =
            |(name, value): &&(&str, Range<usize>)| (name.is_empty() || names.contains(name)) && !value.is_empty();
        self.arguments.iter().find(is_it).map(|(_, value)| value.clone())
    }

    fn named(&self, name: &str) -> Option<Range<usize>> {
        self.arguments.iter().find(|(known, _)| *known == name).map(|(_, value)| value.clone())
    }
}

impl Xaml<'_> {
    /// An attribute's value as one expression.
    pub fn value(&self, element: Node, value: Range<usize>, sources: &Sources) -> Pieces {
        self.value_within(element, value, sources, MAX_NESTING)
    }

    fn value_within(&self, element: Node, value: Range<usize>, sources: &Sources, nesting: usize) -> Pieces {
        let (mut pieces, at) = (Pieces::default(), value.start);
        let Some(found) = Extension::at(self.source, value).filter(|_| nesting > 0) else {
            pieces.write(UNKNOWN, at);
            return pieces;
        };
        let subject = found.argument(&["Path", "Member", "TypeName", "Type", "Property"]).unwrap_or(at..at);
        // The first operand gives the whole its type.
        pieces.write("(", at);
        match self.slice(found.name.clone()).rsplit(':').next().unwrap_or_default() {
            "Static" => pieces.append(self.qualified(element, subject)),
            "Type" => pieces.write("typeof(", at).append(self.qualified(element, subject)).write(")", at),
            "DesignInstance" => {
                pieces.write("(", at).append(self.type_value(element, subject)).write(&format!("){UNKNOWN}"), at)
            }
            "Bind" => pieces.append(self.path(&sources.compiled, subject)),
            "TemplateBinding" => pieces.append(self.path(&sources.target, subject)),
            "Binding" | "CompiledBinding" | "ReflectionBinding" => {
                let element = found.named("ElementName").filter(|name| is_path(self.slice(name.clone())));
                let is_elsewhere = ["Source", "RelativeSource"].iter().any(|name| found.named(name).is_some());
                match element {
                    Some(name) => pieces.copy(name).append(self.path("", subject)),
                    None => pieces.append(self.path(if is_elsewhere { UNKNOWN } else { &sources.context }, subject)),
                }
            }
            _ => pieces
                .write("(", at)
                .append(self.qualified(element, found.name.clone()))
                .write(&format!("){UNKNOWN}"), at),
        };
        for (_, inner) in found.arguments.iter().filter(|(_, inner)| self.slice(inner.clone()).starts_with('{')) {
            pieces.write(" ?? __inner(", at).append(self.value_within(element, inner.clone(), sources, nesting - 1));
            pieces.write(")", at);
        }
        pieces.write(")", at);
        pieces
    }

    /// The plain names with which a path such as `Order.Lines[0].Total` begins.
    fn path(&self, source: &str, path: Range<usize>) -> Pieces {
        let text = &self.source.as_bytes()[..path.end];
        let mut pieces = Pieces::default();
        let mut at = after_all(text, path.start, |byte| byte == b'!');
        pieces.write(source, path.start.saturating_sub(1));
        while is_path(self.slice(at..after_word(text, at))) {
            let end = after_word(text, at);
            pieces.write(".@", at).copy(at..end);
            at = end;
            if text.get(at) == Some(&b'[') {
                pieces.write("[0]", at);
                at = after_all(text, at, |byte| byte != b'.');
            }
            if text.get(at) != Some(&b'.') {
                break;
            }
            at += 1;
        }
        pieces
    }
}
