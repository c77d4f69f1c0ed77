//! Razor without its comments, and without its layout where that is sure to mean nothing.

/// Inside these, white space is content.
const VERBATIM: [&str; 7] = ["<pre", "<textarea", "@\"", "@$\"", "\"\"\"", "`", "white-space"];

pub fn compact(text: &str) -> String {
    let lower = text.to_ascii_lowercase();
    if VERBATIM.iter().any(|opening| lower.contains(opening)) {
        return text.to_owned();
    }
    let mut compact = String::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        // Elsewhere on a line, `@*` may be inside a string.
        let (line, later) = match rest.strip_prefix("@*").and_then(|comment| comment.split_once("*@")) {
            Some((_, later)) => ("", later),
            None => rest.split_once('\n').unwrap_or((rest, "")),
        };
        if !line.is_empty() {
            compact.extend([line.trim_end(), "\n"]);
        }
        rest = later.trim_start();
    }
    compact
}
