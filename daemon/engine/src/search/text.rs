//! Text search: the literal text as grep finds it, or else the lines that hold all of its words.

use std::collections::BTreeSet;

use fuse_files::paths::is_within;
use regex::{Match, RegexBuilder};

use crate::graph::Graph;
use crate::index::terms::{Field, split_words, stem};
use crate::index::{File, Index};

pub struct TextMatch<'s> {
    pub file: &'s File,
    pub line: u32,
    /// Where in the file's text the match begins.
    pub at: u32,
    pub is_literal: bool,
}

/// One match for each line, in path order. A query without capitals matches either case.
pub fn find_text<'s>(graph: &Graph<'s>, query: &str, folder: &str) -> Vec<TextMatch<'s>> {
    let literal = find_literal(graph.index, query, folder);
    if literal.is_empty() && query.split_whitespace().count() > 1 { find_words(graph, query, folder) } else { literal }
}

fn find_literal<'s>(index: &'s Index, query: &str, folder: &str) -> Vec<TextMatch<'s>> {
    let pattern = regex::escape(&query.replace("\r\n", "\n")).replace('\n', r"(?:\r\n|\r|\n)");
    let Ok(pattern) = RegexBuilder::new(&pattern)
        .case_insensitive(!query.chars().any(char::is_uppercase))
        .size_limit(64 << 20)
        .build()
    else {
        return Vec::new();
    };
    let mut found: Vec<TextMatch> = Vec::new();
    for file in index.files_within(folder) {
        // A match in a secret would confirm a guess at it.
        let is_shown = |hit: &Match| {
            file.secrets().iter().all(|secret| secret.span.end <= hit.start() || hit.end() <= secret.span.start)
        };
        for hit in pattern.find_iter(file.text().as_str()).filter(is_shown) {
            let at = hit.start() as u32;
            let line = file.text().line_at(hit.start() as u32);
            if found.last().is_none_or(|last| last.line != line || !std::ptr::eq(last.file, file)) {
                found.push(TextMatch { file, line, at, is_literal: true });
            }
        }
    }
    found
}

fn find_words<'s>(graph: &Graph<'s>, query: &str, folder: &str) -> Vec<TextMatch<'s>> {
    let words: Vec<_> = split_words(query).map(str::to_lowercase).collect::<BTreeSet<_>>().into_iter().collect();
    let Some(longest) = words.iter().max_by_key(|word| word.len()) else { return Vec::new() };
    let Ok(anchor) = RegexBuilder::new(&regex::escape(longest)).case_insensitive(true).build() else {
        return Vec::new();
    };
    let holders = |word: &String| graph.corpus().postings(Field::Body, &stem(word));
    let rarest: BTreeSet<_> =
        words.iter().map(holders).min_by_key(Vec::len).into_iter().flatten().map(|(document, _)| document).collect();
    let mut found = Vec::new();
    for file in
        rarest.into_iter().map(|document| graph.corpus().files[document]).filter(|file| is_within(&file.path, folder))
    {
        let mut last_line = 0;
        for hit in anchor.find_iter(file.text().as_str()) {
            let line = file.text().line_at(hit.start() as u32);
            if std::mem::replace(&mut last_line, line) != line {
                let shown = file.shown(file.text().span_of_lines(line, line));
                let held: BTreeSet<_> = split_words(&shown).map(str::to_lowercase).collect();
                if words.iter().all(|word| held.contains(word)) {
                    found.push(TextMatch { file, line, at: hit.start() as u32, is_literal: false });
                }
            }
        }
    }
    found
}

/// Each place where a name stands as a whole word, with the text before and after it.
pub fn spellings<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = (&'t str, &'t str)> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let around = text.match_indices(name).map(move |(at, _)| (&text[..at], &text[at + name.len()..]));
    around.filter(move |(before, after)| !name.is_empty() && !before.ends_with(is_word) && !after.starts_with(is_word))
}
