//! Options whose value is one of a few words.

use std::ffi::OsStr;
use std::marker::PhantomData;

use clap::builder::{PossibleValue, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Arg, Command, Error};
use fuse_proto::Word;

/// Takes the same spellings as the MCP tools, and offers the words to help and completion.
#[derive(Clone)]
pub struct Words<W>(PhantomData<W>);

pub fn words<W: Word>() -> Words<W> {
    Words(PhantomData)
}

impl<W: Word> TypedValueParser for Words<W> {
    type Value = W;

    fn parse_ref(&self, _: &Command, _: Option<&Arg>, value: &OsStr) -> Result<W, Error> {
        W::parse(&value.to_string_lossy()).map_err(|failure| Error::raw(ErrorKind::InvalidValue, failure.message))
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(W::words().into_iter().map(PossibleValue::new)))
    }
}
