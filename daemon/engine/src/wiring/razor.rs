//! Razor's directives.

use crate::index::File;

/// Each use of a Razor directive such as `@page`, with its line and the rest of that line.
pub fn directives<'s>(file: &'s File, directive: &str) -> impl Iterator<Item = (u32, &'s str)> {
    let lines = (1..=file.text().line_count())
        .take_while(|_| file.is_razor())
        .map(|line| (line, file.text().line(line).trim()));
    lines.filter_map(move |(line, text)| {
        Some((line, text.strip_prefix(directive).filter(|rest| rest.is_empty() || rest.starts_with(' '))?.trim()))
    })
}
