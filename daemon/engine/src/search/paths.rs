//! Finds files by a part of their path, or by a glob.

use fuse_files::paths::{file_name_of, is_within};
use globset::GlobBuilder;

use crate::graph::Graph;
use crate::index::File;

/// Whole file names first, then parts of names, then parts of folders.
pub fn find_paths<'s>(graph: &Graph<'s>, query: &str, folder: &str) -> Vec<&'s File> {
    let query = query.replace('\\', "/");
    // A location, as answers and stack traces write it, names its file.
    let query = query
        .trim_start_matches("./")
        .trim_end_matches(|c: char| query.contains(':') && (c == ':' || c.is_ascii_digit()));
    let glob = || {
        GlobBuilder::new(&format!("**/{}", query.trim_start_matches("**/")))
            .case_insensitive(true)
            .literal_separator(true)
            .build()
            .ok()
    };
    if let Some(glob) = query.contains(['*', '?']).then(glob).flatten() {
        let glob = glob.compile_matcher();
        return graph.index.files_within(folder).filter(|file| glob.is_match(&*file.path)).collect();
    }
    let mut found = graph.index.catalogue.files_named_like(query);
    if found.is_empty() {
        // An absolute path ends in the file's own.
        found.extend(query.match_indices('/').find_map(|(at, _)| graph.index.file(&query[at + 1..])));
    }
    found.retain(|file| is_within(&file.path, folder));
    let lower = query.to_lowercase();
    found.sort_by_cached_key(|file| {
        let name = file_name_of(&file.path).to_lowercase();
        let is_whole = [&name, name.split('.').next().unwrap_or(&name), &file.path.to_lowercase()].contains(&&*lower);
        (!is_whole, !name.contains(&lower))
    });
    found
}
