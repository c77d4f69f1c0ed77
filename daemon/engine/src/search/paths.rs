//! Finds files by a part of their path, or by a glob.

use globset::GlobBuilder;
use regex::RegexBuilder;

use crate::index::{File, Index, file_name_of};

/// Whole file names first, then parts of names, then parts of folders.
pub fn find_paths<'s>(index: &'s Index, query: &str, folder: &str) -> Vec<&'s File> {
    let query = query.replace('\\', "/");
    // A location, as answers and stack traces write it, names its file.
    let query = query
        .trim_start_matches("./")
        .trim_end_matches(|c: char| query.contains(':') && (c == ':' || c.is_ascii_digit()));
    if query.contains(['*', '?'])
        && let Ok(glob) = GlobBuilder::new(&format!("**/{}", query.trim_start_matches("**/")))
            .case_insensitive(true)
            .literal_separator(true)
            .build()
    {
        let glob = glob.compile_matcher();
        return index.files_within(folder).filter(|file| glob.is_match(&*file.path)).collect();
    }
    let Ok(part) = RegexBuilder::new(&regex::escape(query)).case_insensitive(true).build() else { return Vec::new() };
    let mut found: Vec<_> = index.files_within(folder).filter(|file| part.is_match(&file.path)).collect();
    if found.is_empty() {
        // An absolute path ends in the file's own.
        found.extend(query.match_indices('/').find_map(|(at, _)| index.file(&query[at + 1..])));
    }
    found.sort_by_cached_key(|file| {
        let name = file_name_of(&file.path);
        let is_whole = [name, name.split('.').next().unwrap_or(name), &file.path]
            .iter()
            .any(|each| each.eq_ignore_ascii_case(query));
        (!is_whole, !part.is_match(name))
    });
    found
}
