//! Finding symbols, paths and text.

mod paths;
mod symbols;
mod text;

pub use paths::find_paths;
pub use symbols::{Closeness, SymbolQuery, prefer_types};
pub use text::{TextMatch, find_text, spellings};
