//! Razor's directives.

use fuse_files::paths::extension_of;

use crate::index::File;

/// Each use of a Razor directive such as `@inject`, with its line and the rest of that line.
pub fn directives<'s>(file: &'s File, directive: &str) -> impl Iterator<Item = (u32, &'s str)> {
    let is_razor = matches!(extension_of(&file.path).as_str(), "razor" | "cshtml");
    let lines =
        (1..=file.text().line_count()).take_while(move |_| is_razor).map(|line| (line, file.text().line(line).trim()));
    lines.filter_map(move |(line, text)| {
        Some((line, text.strip_prefix(directive).filter(|rest| rest.is_empty() || rest.starts_with(' '))?.trim()))
    })
}
