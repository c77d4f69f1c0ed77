//! Ranks the unchanged files by how likely a reviewer is to need them.

use std::sync::Arc;

use super::neighbours::{Neighbour, Neighbours};
use super::{edges, likeness, wording};
use crate::edits::Change;
use crate::history::History;
use crate::wiring::WiredGraph;

/// The likeliest first, and the number of declarations whose users were not sought.
pub fn rank(
    before: &WiredGraph,
    after: &WiredGraph,
    history: &History,
    changes: &[Change],
) -> (Vec<(Arc<str>, Neighbour)>, usize) {
    let mut found = Neighbours::of_changes(changes);
    edges::follow(before, after, changes, &mut found);
    likeness::follow(after.index, history, changes, &mut found);
    found.weigh(after.index, history);
    likeness::compare_lines(after.index, changes, &mut found);
    wording::compare(after.index, changes, &mut found);
    let unfollowed = found.unfollowed;
    (found.into_ranked(), unfollowed)
}
