//! Running one body: a method, a lambda or an initializer.

use std::rc::Rc;

use super::interpreter::{Activation, Interpreter};
use super::value::{Frame, Value};
use crate::facts::Kind;
use crate::index::{Code, Symbol};

const MAX_ACTIVATIONS: usize = 48;
const MAX_NESTED_DETOURS: usize = 4;

impl<'s> Interpreter<'_, 's> {
    pub(super) fn may_detour(&self) -> bool {
        self.activations.iter().rev().take_while(|activation| activation.is_detour).count() < MAX_NESTED_DETOURS
    }

    pub(super) fn bind(&mut self, arguments: Vec<(Code<'s>, Value<'s>)>) {
        let under = self.conditions.len();
        self.variables.extend(arguments.into_iter().map(|(parameter, value)| (parameter, (value, under))));
    }

    pub(super) fn run_member(
        &mut self,
        member: Symbol<'s>,
        called_at: Option<Code<'s>>,
        frame: Frame<'s>,
        arguments: Vec<(Code<'s>, Value<'s>)>,
        is_detour: bool,
    ) -> Value<'s> {
        let frame = Rc::new(frame);
        let results: Vec<_> = member
            .readings()
            .map(|reading| {
                if self.activations.iter().all(|activation| activation.body != reading) {
                    let given =
                        arguments.iter().map(|(_, value)| value.clone()).chain(std::iter::repeat(Value::Unknown));
                    self.bind(reading.all(Kind::Parameter).zip(given).collect());
                }
                self.activate(reading, called_at, frame.clone(), is_detour)
            })
            .collect();
        Value::either("", results)
    }

    /// Runs a declaration, a lambda or a lone expression, and gives what it returns.
    pub(super) fn activate(
        &mut self,
        body: Code<'s>,
        called_at: Option<Code<'s>>,
        frame: Rc<Frame<'s>>,
        is_detour: bool,
    ) -> Value<'s> {
        self.read.bodies(body.owner());
        if self.activations.iter().any(|activation| activation.body == body) {
            return Value::Unknown;
        }
        if self.activations.len() >= MAX_ACTIVATIONS {
            self.give_up(body);
            return Value::Unknown;
        }
        self.activations.push(Activation { body, called_at, is_detour, returned: Vec::new(), has_left: false });
        let outer_frame = std::mem::replace(&mut self.frame, frame);
        let outer_conditions = self.conditions.len();
        let parts: Vec<_> = if matches!(body.kind(), Kind::Declaration | Kind::Lambda) {
            body.all(Kind::Body).collect()
        } else {
            vec![body]
        };
        let mut results = Vec::new();
        for part in parts {
            let value = self.evaluate(part);
            if part.kind() != Kind::Body || part.child(0).kind() != Kind::Block {
                results.push(value);
            }
        }
        self.frame = outer_frame;
        self.conditions.truncate(outer_conditions);
        results.extend(self.activations.pop().into_iter().flat_map(|activation| activation.returned));
        if results.is_empty() { Value::Unknown } else { Value::either("", results) }
    }
}
