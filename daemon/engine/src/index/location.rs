//! A place as answers give it.

use std::fmt::{self, Display};

use serde::Serialize;

use super::{Code, Symbol};

#[derive(Clone, PartialEq, Serialize)]
pub struct Location {
    pub path: String,
    pub line: u32,
}

impl From<Symbol<'_>> for Location {
    fn from(symbol: Symbol) -> Self {
        Self { path: symbol.file.path.to_string(), line: symbol.line() }
    }
}

impl From<Code<'_>> for Location {
    fn from(code: Code) -> Self {
        Self { path: code.file.path.to_string(), line: code.line() }
    }
}

impl Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.path, self.line)
    }
}
