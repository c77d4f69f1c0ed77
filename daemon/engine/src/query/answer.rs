//! What all answers share.

use serde::Serialize;

/// An answer. Its JSON is its serialization.
pub trait Renderable: Serialize {
    /// The answer for a model to read: `path:line` rows, and the next useful call.
    fn text(&self, asker: &Asker) -> String;

    /// What a line must start with to be added to the text, if that is a diagram.
    fn comment_marker(&self) -> &'static str {
        ""
    }
}

/// Who asks, and from where.
#[derive(Clone, Default)]
pub struct Asker {
    /// The folder that narrows the question; empty for the whole workspace.
    pub folder: String,
    pub wants_json: bool,
    /// Hints then name tools and parameters rather than commands and flags.
    pub is_tool_call: bool,
}

impl Asker {
    /// The line that ends a list from which rows were left out.
    pub fn more(&self, left_out: usize) -> Option<String> {
        (left_out > 0).then(|| format!("{left_out} more; {} shows all", self.hint("--limit 0", "limit=0")))
    }

    pub fn hint<'a>(&self, command: &'a str, tool: &'a str) -> &'a str {
        if self.is_tool_call { tool } else { command }
    }
}

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
