//! Differences between texts, by line.

use std::ops::Range;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline, group_diff_ops};

/// Past this a diff is still right, only longer than it need be.
const DEADLINE: Duration = Duration::from_secs(2);
/// The least that `git apply` takes.
const CONTEXT_LINES: usize = 1;

/// Lines that give way to others, counted from 0.
#[derive(Clone)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

fn operations<T: std::hash::Hash + Ord>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + DEADLINE))
}

fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

pub fn hunks(old: &str, new: &str) -> Vec<Hunk> {
    let mut found = Vec::<Hunk>::new();
    let mut old_at = 0;
    let mut new_at = 0;
    for operation in operations(&lines(old), &lines(new)) {
        let hunk = Hunk {
            old: old_at..old_at + operation.old_range().len(),
            new: new_at..new_at + operation.new_range().len(),
        };
        (old_at, new_at) = (hunk.old.end, hunk.new.end);
        match found.last_mut() {
            _ if operation.tag() == DiffTag::Equal => {}
            Some(last) if last.old.end == hunk.old.start => (last.old.end, last.new.end) = (old_at, new_at),
            _ => found.push(hunk),
        }
    }
    found
}

/// The share of two texts' lines that they have in common, in any order.
pub fn similarity(a: &str, b: &str) -> f32 {
    let distinct = |text| str::lines(text).map(str::trim).filter(|line| line.len() > 2).collect::<FxHashSet<_>>();
    let ours = distinct(a);
    let theirs = distinct(b);
    if a == b { 1.0 } else { ours.intersection(&theirs).count() as f32 / ours.len().max(theirs.len()).max(1) as f32 }
}

/// A patch that `git apply` takes. `None` stands for a file that does not exist.
pub fn unified_diff(path: &str, old: Option<&str>, new: Option<&str>) -> String {
    let name = |side: &str| match format!("{side}/{path}") {
        name if name.contains(['"', '\\', '\t', '\n']) => {
            format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\"").replace('\t', "\\t").replace('\n', "\\n"))
        }
        name => name,
    };
    let header = |side, text: Option<&str>| {
        text.map_or("/dev/null".to_owned(), |_| name(side) + if path.contains(' ') { "\t" } else { "" })
    };
    let old_lines = lines(old.unwrap_or_default());
    let new_lines = lines(new.unwrap_or_default());
    let mut patch = format!("--- {}\n+++ {}\n", header("a", old), header("b", new));
    let mut shift = 0_isize;
    for group in group_diff_ops(operations(&old_lines, &new_lines), CONTEXT_LINES) {
        let (removed, added) =
            group.iter().fold((0, 0), |(old, new), each| (old + each.old_range().len(), new + each.new_range().len()));
        let start = group.first().map_or(0, |first| first.old_range().start);
        let position = |start: usize, length: usize| format!("{},{length}", start + usize::from(length > 0));
        patch +=
            &format!("@@ -{} +{} @@\n", position(start, removed), position(start.saturating_add_signed(shift), added));
        shift += added as isize - removed as isize;
        for operation in group {
            let is_kept = operation.tag() == DiffTag::Equal;
            let old = old_lines[operation.old_range()].iter().map(|line| (if is_kept { " " } else { "-" }, *line));
            let added = if is_kept { &[] } else { &new_lines[operation.new_range()] };
            for (sign, line) in old.chain(added.iter().map(|line| ("+", *line))) {
                patch.extend([sign, line, if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" }]);
            }
        }
    }
    patch
}
