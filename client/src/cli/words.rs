//! Options whose value is one of a few words.

use std::ffi::OsStr;

use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};
use clap::{Arg, Command, Error};

pub const DETAILS: Words = Words(&["all", "symbols", "routes"]);
pub const DRAWINGS: Words = Words(&["text", "mermaid", "dot"]);
pub const FORMATS: Words = Words(&["xml", "markdown", "json"]);
pub const GRADES: Words = Words(&["auto", "build"]);
pub const LEVELS: Words = Words(&["none", "standard", "aggressive", "skeleton", "publicApi"]);
pub const KINDS: Words = Words(&[
    "all",
    "symbol",
    "path",
    "text",
    "service",
    "request",
    "route",
    "config",
    "neighbors",
    "signatures",
    "flow",
    "task",
]);
pub const OPERATIONS: Words = Words(&[
    "rename",
    "add-parameter",
    "add-cancellation-token",
    "remove-parameter",
    "reorder-parameters",
    "extract-interface",
    "move-type",
    "apply-codefix",
    "safe-delete",
]);

/// Offers its words to help and completion, but passes on any other: a newer daemon may know it.
#[derive(Clone)]
pub struct Words(&'static [&'static str]);

impl TypedValueParser for Words {
    type Value = String;

    fn parse_ref(&self, command: &Command, argument: Option<&Arg>, value: &OsStr) -> Result<String, Error> {
        StringValueParser::new().parse_ref(command, argument, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(self.0.iter().map(PossibleValue::new)))
    }
}
