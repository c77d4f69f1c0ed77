//! Edits on their way from a request to the disk.

mod draft;
mod markers;
mod proposal;
mod writing;

pub use draft::{Draft, DraftFile};
pub use proposal::{Proposal, sha256};
pub use writing::{Write, undo_interrupted, write_all};
