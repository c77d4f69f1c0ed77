//! How frameworks tie types together without a registration.

use crate::index::{Code, Symbol};

/// An edge that a framework rule found, with its name from each end.
pub struct Link<'s> {
    pub from: Symbol<'s>,
    pub to: Symbol<'s>,
    pub relation: (&'static str, &'static str),
    pub at: Code<'s>,
}

/// What a class is to a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Behaviour,
    Validator,
    Handler,
}
