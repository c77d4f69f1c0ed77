//! Where wiring is written, and when it runs.

use crate::index::Code;

/// A call, and what must hold for it to run.
#[derive(Clone)]
pub struct Site<'s> {
    /// For a call inside a generic helper, the call of the helper that names the types.
    pub code: Code<'s>,
    pub conditions: Vec<Condition>,
}

impl Site<'_> {
    pub fn condition(&self) -> Option<String> {
        let mut texts: Vec<_> = self.conditions.iter().map(|condition| condition.text.as_str()).collect();
        texts.dedup();
        (!texts.is_empty()).then(|| texts.join(" and "))
    }
}

/// One arm of a choice.
#[derive(Clone, PartialEq)]
pub struct Condition {
    pub text: String,
    /// Shared by the arms of one choice.
    pub choice: u64,
    pub arm: u32,
    /// How many arms the choice has, written or not.
    pub arms: u32,
    /// It is an `#if` branch that no target compiles.
    pub is_off: bool,
}

impl Condition {
    pub fn new(text: String, choice: u64, arm: u32, arms: u32) -> Self {
        Self { text, choice, arm, arms, is_off: false }
    }
}
