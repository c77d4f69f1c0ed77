//! Razor and XAML, whose use of a symbol is known only by its spelling.

use crate::facts::Modifier;
use crate::index::{File, Index, Symbol};
use crate::search::spellings;

const ENDINGS: [&str; 4] = [".razor", ".cshtml", ".xaml", ".axaml"];

/// The lines that spell a symbol as code would, in path order.
pub fn markup_uses<'s>(index: &'s Index, symbol: Symbol<'s>) -> Vec<(&'s File, u32)> {
    let mut files = ENDINGS.map(|ending| index.catalogue.files_named_like(ending)).concat();
    files.retain(|file| {
        ENDINGS.iter().any(|ending| file.path.ends_with(ending)) && index.projects.can_see(file, symbol.file)
    });
    files.sort_by_key(|file| &file.path);
    files.dedup_by_key(|file| &file.path);
    let mut found = Vec::new();
    for file in files {
        let is_own = symbol.file.path.strip_suffix(".cs") == Some(&file.path);
        let is_code = |(before, after): &(&str, &str)| {
            if symbol.is(Modifier::Private) || is_own {
                is_own
            } else if symbol.kind().is_type() {
                before.ends_with(['<', '@', '(', ':', '"'])
                    || after.starts_with(['.', '(', '<'])
                    || starts_code_line(before)
            } else {
                before.ends_with(['.', '@', '-']) || after.starts_with(['(', '=']) || before.ends_with("Binding ")
            }
        };
        let lines = spellings(file.text().as_str(), symbol.name()).filter(is_code);
        found.extend(lines.map(|(before, _)| (file, file.text().line_at(before.len() as u32))));
    }
    found.dedup_by_key(|(file, line)| (&file.path, *line));
    found
}

fn starts_code_line(before: &str) -> bool {
    let line = before.rsplit('\n').next().unwrap_or_default().trim_start();
    ["@", "private ", "public ", "protected ", "var "].iter().any(|start| line.starts_with(start))
}
