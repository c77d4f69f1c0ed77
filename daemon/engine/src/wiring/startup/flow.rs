//! Statements. Every arm of a choice is followed, under a condition that says when it runs.

use super::interpreter::Interpreter;
use super::value::Value;
use crate::facts::Kind;
use crate::index::Code;
use crate::wiring::model::Condition;

impl<'s> Interpreter<'_, 's> {
    pub(super) fn run(&mut self, code: Code<'s>) -> Value<'s> {
        match code.kind() {
            Kind::If => self.branch(code),
            Kind::Switch => self.switch(code),
            Kind::Foreach => self.each(code),
            Kind::Try => self.attempt(code),
            Kind::Arm => {
                let choice = self.new_choice();
                self.under(Condition::new(code.name().to_owned(), choice, 0, 2), |this| this.sequence(code)).0
            }
            Kind::Return | Kind::Throw => {
                let value = self.evaluate(code.child(0));
                // Code after a `return` inside `#if` still runs when that branch is off.
                let is_certain = code.file.facts().branches_at(code.node().at).next().is_none();
                let is_statement = code.parent().is_some_and(|parent| parent.kind() != Kind::Coalesce);
                if let Some(activation) = self.activations.last_mut() {
                    if code.kind() == Kind::Return {
                        activation.returned.push(value);
                    }
                    activation.has_left = is_certain && is_statement;
                }
                Value::Null
            }
            _ => self.sequence(code),
        }
    }

    fn sequence(&mut self, statements: Code<'s>) -> Value<'s> {
        let mut last = Value::Unknown;
        for statement in statements.children() {
            if self.activations.last().is_some_and(|activation| activation.has_left) {
                break;
            }
            last = self.evaluate(statement);
        }
        last
    }

    pub fn new_choice(&mut self) -> u64 {
        self.choices += 1;
        self.choices
    }

    /// Follows code that may not run. Also tells whether it left the method.
    pub fn under(&mut self, condition: Condition, follow: impl FnOnce(&mut Self) -> Value<'s>) -> (Value<'s>, bool) {
        let outer = self.conditions.len();
        self.conditions.push(condition);
        let value = follow(self);
        self.conditions.truncate(outer);
        (value, self.activations.last_mut().is_some_and(|activation| std::mem::take(&mut activation.has_left)))
    }

    fn branch(&mut self, code: Code<'s>) -> Value<'s> {
        if let Value::Bool(known) = self.evaluate(code.child(0)) {
            return self.evaluate(code.child(if known { 1 } else { 2 }));
        }
        let choice = self.new_choice();
        let text = |arm: u32| if arm == 0 { code.name().to_owned() } else { format!("not ({})", code.name()) };
        let arm = |arm: u32| Condition::new(text(arm), choice, arm, 2);
        let returns = |this: &Self| this.activations.last().map_or(0, |activation| activation.returned.len());
        let before = returns(self);
        let (then, then_left) = self.under(arm(0), |this| this.evaluate(code.child(1)));
        let (otherwise, otherwise_left) = self.under(arm(1), |this| this.evaluate(code.child(2)));
        // After an early return, the rest of the method runs only on the other arm. A throw, or a return from the entry point, ends the application
        // instead.
        let has_returned = returns(self) > before && (self.activations.len() > 1 || !self.is_in_application());
        match (then_left, otherwise_left, self.activations.last_mut()) {
            (true, true, Some(activation)) => activation.has_left = true,
            (true, _, _) | (_, true, _) if has_returned => self.conditions.push(arm(u32::from(then_left))),
            _ => {}
        }
        Value::either(code.name(), [then, otherwise])
    }

    fn switch(&mut self, code: Code<'s>) -> Value<'s> {
        self.evaluate(code.child(0));
        let choice = self.new_choice();
        let has_default = code.all(Kind::Arm).any(|arm| arm.name().is_empty());
        let running: Vec<_> = code
            .all(Kind::Arm)
            .filter(|arm| {
                arm.children().all(|statement| statement.kind() != Kind::Throw)
                    && arm.children().count() > usize::from(!arm.name().is_empty())
            })
            .collect();
        let arms = running.len() as u32 + u32::from(!has_default);
        let values: Vec<_> = (0..)
            .zip(running)
            .map(|(arm, body)| {
                let text = if body.name().is_empty() {
                    format!("{} is anything else", code.name())
                } else {
                    body.name().to_owned()
                };
                self.under(Condition::new(text, choice, arm, arms), |this| this.sequence(body)).0
            })
            .collect();
        Value::either(code.name(), values)
    }

    /// A `return` in the block says nothing of the handlers, which run in its stead.
    fn attempt(&mut self, code: Code<'s>) -> Value<'s> {
        let mut has_left = false;
        for part in code.children() {
            self.evaluate(part);
            has_left |= self.activations.last_mut().is_some_and(|activation| std::mem::take(&mut activation.has_left));
        }
        let handlers_go_on = code
            .all(Kind::Arm)
            .any(|handler| handler.descendants().all(|inner| !matches!(inner.kind(), Kind::Return | Kind::Throw)));
        self.activations
            .last_mut()
            .into_iter()
            .for_each(|activation| activation.has_left = has_left && !handlers_go_on);
        Value::Unknown
    }

    fn each(&mut self, code: Code<'s>) -> Value<'s> {
        let elements = match self.evaluate(code.child(1)) {
            Value::List(elements) => elements,
            _ => vec![Value::Unknown],
        };
        for element in elements {
            self.variables.insert(code, (element, self.conditions.len()));
            self.evaluate(code.child(2));
            self.activations.last_mut().into_iter().for_each(|activation| activation.has_left = false);
        }
        Value::Unknown
    }
}
