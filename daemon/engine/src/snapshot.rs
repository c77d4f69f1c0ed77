//! An immutable [`Index`] with what has been derived from it; readers share it without waiting for the writer.

use crate::index::Index;
use crate::wiring::{Traces, WiredGraph};

self_cell::self_cell!(
    pub struct Snapshot {
        owner: (Index, Traces),
        #[not_covariant]
        dependent: WiredGraph,
    }
);

impl Snapshot {
    pub fn of(index: Index) -> Self {
        Self::with(index, Traces::default())
    }

    /// The next state of the same files. The two, and all that follow, share their reading of the start-up code.
    pub fn successor(&self, index: Index) -> Self {
        Self::with(index, self.borrow_owner().1.shared())
    }

    /// A state that is only proposed, or past. It may use this one's reading of the start-up code, but never replaces it.
    pub fn variant(&self, index: Index) -> Self {
        Self::with(index, self.borrow_owner().1.copied())
    }

    fn with(index: Index, traces: Traces) -> Self {
        Self::new((index, traces), |(index, traces)| WiredGraph::new(index, traces))
    }

    pub fn index(&self) -> &Index {
        &self.borrow_owner().0
    }

    pub fn query<R>(&self, query: impl for<'s> FnOnce(&WiredGraph<'s>) -> R) -> R {
        self.with_dependent(|_, graph| query(graph))
    }
}
