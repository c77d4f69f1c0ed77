//! Finding symbols, paths and text.

mod corpus;
mod paths;
mod symbols;
pub(crate) mod terms;
mod text;
mod traits;
mod words;

pub(crate) use corpus::{Corpus, Document};
pub use paths::find_paths;
pub use symbols::{Closeness, SymbolQuery};
pub(crate) use terms::split_words;
pub use text::{TextMatch, find_text};
pub(crate) use traits::Traits;
pub use words::{WordIndex, WordIndexer};
