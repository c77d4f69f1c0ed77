//! Edits on their way from a request to the disk.

mod draft;
mod forms;
mod markers;
mod proposal;
mod writing;

pub use draft::{Draft, DraftFile};
pub use forms::{Form, candidates_from_json, forms_from_json};
pub use proposal::{Proposal, sha256};
pub use writing::{Write, undo_interrupted, write_all};
