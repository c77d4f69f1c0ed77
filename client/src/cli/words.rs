//! Options whose value is one of a few words.

use std::ffi::OsStr;

use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};
use clap::{Arg, Command, Error};
use fuse_proto::words;

pub const DETAILS: Words = Words(words::DETAILS);
pub const DRAWINGS: Words = Words(words::DRAWINGS);
pub const FORMATS: Words = Words(words::FORMATS);
pub const GRADES: Words = Words(words::GRADES);
pub const LEVELS: Words = Words(words::LEVELS);
pub const KINDS: Words = Words(words::KINDS);
pub const OPERATIONS: Words = Words(words::OPERATIONS);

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
