//! One changed file: its two states, and the lines and declarations that differ.

use std::sync::Arc;

use fuse_files::diff::{Hunk, hunks, similarity};
use fuse_files::paths::extension_of;

use crate::facts::Modifier;
use crate::index::{File, Index, Symbol};

/// Git's own threshold.
const RENAME_SIMILARITY: f32 = 0.5;
const MAX_RENAME_PAIRS: usize = 2_500;

pub struct Change {
    pub old: Option<Arc<File>>,
    pub new: Option<Arc<File>>,
    pub hunks: Vec<Hunk>,
}

impl Change {
    /// A deleted file and a new one that are much alike make one change.
    pub fn all(before: &Index, after: &Index, paths: &[String]) -> Vec<Self> {
        let mut pairs: Vec<_> =
            paths.iter().map(|path| (before.files.get(&**path).cloned(), after.files.get(&**path).cloned())).collect();
        let deleted: Vec<_> = (0..pairs.len()).filter(|&at| pairs[at].1.is_none()).collect();
        let added: Vec<_> = (0..pairs.len()).filter(|&at| pairs[at].0.is_none()).collect();
        let mut alike = Vec::new();
        for (&from, &to) in
            deleted.iter().flat_map(|from| added.iter().map(move |to| (from, to))).take(MAX_RENAME_PAIRS)
        {
            if let Some((old, new)) = pairs[from].0.as_ref().zip(pairs[to].1.as_ref()).filter(|(old, new)| {
                extension_of(&old.path) == extension_of(&new.path) && !old.text().as_str().is_empty()
            }) {
                alike.push((similarity(old.text().as_str(), new.text().as_str()), from, to));
            }
        }
        alike.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, from, to) in alike.into_iter().filter(|(share, ..)| *share >= RENAME_SIMILARITY) {
            if pairs[to].0.is_none() {
                pairs[to].0 = pairs[from].0.take();
            }
        }
        // Line ends are git's business; a lone CR ends a line for the compiler.
        let plain = |file: &Option<Arc<File>>| {
            let mark = |file: &File| if file.content.has_byte_order_mark { "\u{FEFF}" } else { "" };
            file.as_ref()
                .map(|file| mark(file).to_owned() + &file.text().as_str().replace("\r\n", "\n").replace('\r', "\n"))
                .unwrap_or_default()
        };
        pairs
            .into_iter()
            .filter(|(old, new)| old.is_some() || new.is_some())
            .map(|(old, new)| Self { hunks: hunks(&plain(&old), &plain(&new)), old, new })
            .collect()
    }

    pub fn path(&self) -> &str {
        self.new.as_ref().or(self.old.as_ref()).map_or("", |file| &file.path)
    }

    pub fn description(&self) -> String {
        match (&self.old, &self.new) {
            (Some(old), Some(new))
                if old.path == new.path && old.content.has_byte_order_mark != new.content.has_byte_order_mark =>
            {
                format!(
                    "modified, byte order mark {}",
                    if new.content.has_byte_order_mark { "added" } else { "removed" }
                )
            }
            (None, _) => "added".to_owned(),
            (_, None) => "deleted".to_owned(),
            (Some(old), Some(new)) if old.path != new.path => format!("renamed from {}", old.path),
            _ => "modified".to_owned(),
        }
    }

    /// Counted from 1.
    pub fn added_lines(&self) -> impl Iterator<Item = u32> {
        self.hunks.iter().flat_map(|hunk| hunk.new.clone()).map(|line| line as u32 + 1)
    }

    pub fn removed_lines(&self) -> impl Iterator<Item = u32> {
        self.hunks.iter().flat_map(|hunk| hunk.old.clone()).map(|line| line as u32 + 1)
    }

    /// The declarations, as they now are, that gained or lost a line of code.
    pub fn symbols<'s>(&self, after: &'s Index) -> Vec<Symbol<'s>> {
        let Some(new) = self.new.as_ref().and_then(|file| after.file(&file.path)) else { return Vec::new() };
        let survivor = |old: Symbol| {
            new.symbols().find(|now| {
                now.name() == old.name()
                    && now.short_name() == old.short_name()
                    && now.parameter_list() == old.parameter_list()
            })
        };
        // What a type inherits takes the place of a member that is gone.
        let nearest = |old: Symbol| match survivor(old) {
            None if old.is(Modifier::Override) => survivor(old.parent()?),
            found => found,
        };
        let shrunk = self.old.iter().flat_map(|old| symbols_on(old, self.removed_lines())).filter_map(nearest);
        let mut found: Vec<_> = symbols_on(new, self.added_lines()).into_iter().chain(shrunk).collect();
        found.sort();
        found.dedup();
        found
    }
}

fn symbols_on(file: &File, lines: impl Iterator<Item = u32>) -> Vec<Symbol<'_>> {
    let is_code = |line: &u32| {
        let text = file.text().line(*line).trim();
        !text.is_empty() && !["//", "/*", "* ", "#region", "#endregion"].iter().any(|opening| text.starts_with(opening))
    };
    let mut found: Vec<_> = lines.filter(is_code).filter_map(|line| file.symbol_on_line(line)).collect();
    found.dedup();
    found
}
