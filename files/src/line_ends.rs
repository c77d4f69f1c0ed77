//! Keeps a file's line ends, whatever an edit was typed with.

use crate::diff::hunks;

/// `new` with the line ends of `old`: each kept line's own, and the commonest for the others.
pub fn with_line_ends_of(old: &str, new: &str) -> String {
    let all = old.matches('\n').count();
    let long = old.matches("\r\n").count();
    if all == 0 {
        return new.to_owned();
    }
    let plain = new.replace("\r\n", "\n");
    let usual = if long * 2 > all { "\r\n" } else { "\n" };
    if long == 0 || long == all {
        return plain.replace('\n', usual);
    }
    let old_lines: Vec<_> = old.split_inclusive('\n').collect();
    let new_lines: Vec<_> = plain.split_inclusive('\n').collect();
    let mut text = String::new();
    let mut next = 0;
    for hunk in hunks(&old.replace("\r\n", "\n"), &plain) {
        text.extend(old_lines[next..hunk.old.start].iter().copied());
        for (offset, line) in new_lines[hunk.new.clone()].iter().enumerate() {
            let replaced = old_lines[hunk.old.clone()].get(offset).filter(|line| line.ends_with('\n'));
            text +=
                &line.replace('\n', replaced.map_or(usual, |line| if line.ends_with("\r\n") { "\r\n" } else { "\n" }));
        }
        next = hunk.old.end;
    }
    text + &old_lines[next..].concat()
}
