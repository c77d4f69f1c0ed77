//! Reads the members of a type, and the signatures that they share with lambdas.

use super::builder::Builder;
use super::declarations::{Enclosing, Head};
use super::tree::Syntax;
use crate::facts::{Kind, Modifier, SymbolKind};
use crate::source::one_line;

impl Builder<'_> {
    pub fn member(&mut self, syntax: Syntax, enclosing: Enclosing) {
        let kind = match syntax.kind() {
            "field_declaration" | "event_field_declaration" => return self.fields(syntax, enclosing),
            "method_declaration" | "local_function_statement" => SymbolKind::Method,
            "constructor_declaration" => SymbolKind::Constructor,
            "destructor_declaration" => SymbolKind::Destructor,
            "property_declaration" => SymbolKind::Property,
            "event_declaration" => SymbolKind::Event,
            "enum_member_declaration" => SymbolKind::Constant,
            "indexer_declaration" => SymbolKind::Indexer,
            "operator_declaration" | "conversion_operator_declaration" => SymbolKind::Operator,
            "global_statement" => return self.stray_methods(syntax, enclosing),
            _ => return,
        };
        let (name, at) = match kind {
            SymbolKind::Indexer => ("this".to_owned(), syntax.child("this")),
            SymbolKind::Operator => {
                let sign = syntax.field("operator").or(syntax.field("type"));
                (format!("operator {}", one_line(sign.map_or("", |sign| self.text(sign)))), sign)
            }
            _ => (syntax.field("name").map_or("", |name| self.identifier(name)).to_owned(), syntax.field("name")),
        };
        let Some(at) = at else { return };
        if name.is_empty() {
            return;
        }

        let mut head = self.head(syntax, kind, &name, at.start());
        let receiver = enclosing.extension.and_then(|block| block.child("receiver_parameter"));
        let first = syntax.field("parameters").and_then(|list| list.child("parameter"));
        if receiver.is_some() || first.is_some_and(|first| first.all_children().any(|word| self.text(word) == "this")) {
            head.modifiers = head.modifiers.with(Modifier::Extension);
        }
        self.declare(head, enclosing, |b| {
            b.signature(syntax, enclosing.extension);
            b.bodies(syntax);
        });
        if !self.facts.syntax_errors.is_empty() {
            self.stray_methods(syntax, enclosing);
        }
    }

    /// After an unclosed brace, the following methods parse as local functions.
    fn stray_methods(&mut self, around: Syntax, enclosing: Enclosing) {
        let Some(enclosing) = enclosing.deeper() else { return };
        let mut end = 0;
        for inner in around.descendants().skip(1) {
            if inner.start() >= end && self.is_stray_method(inner) {
                end = inner.span().end;
                self.member(inner, enclosing);
            }
        }
    }

    pub fn is_stray_method(&self, syntax: Syntax) -> bool {
        syntax.kind() == "local_function_statement"
            && syntax
                .all("modifier")
                .any(|word| matches!(self.text(word), "public" | "protected" | "internal" | "private"))
    }

    fn fields(&mut self, syntax: Syntax, enclosing: Enclosing) {
        let Some(variables) = syntax.child("variable_declaration") else { return };
        let kind = match syntax.kind() {
            "event_field_declaration" => SymbolKind::Event,
            _ if syntax.all("modifier").any(|word| self.text(word) == "const") => SymbolKind::Constant,
            _ => SymbolKind::Field,
        };
        for variable in variables.all("variable_declarator") {
            let Some(name) = variable.field("name") else { continue };
            let head = self.head(syntax, kind, self.identifier(name), name.start());
            let header = head.header.start..name.span().end;
            self.declare(Head { header, ..head }, enclosing, |b| {
                b.attributes(syntax);
                b.node(Kind::Returns, "", variables.start(), |b| b.lower_or_blank(variables.field("type")));
                b.initial_value(variable).into_iter().for_each(|value| b.body("", value));
            });
        }
    }

    pub fn positional_property(&mut self, parameter: Syntax, enclosing: Enclosing) {
        let Some(name) = parameter.field("name") else { return };
        let head = self.head(parameter, SymbolKind::Property, self.identifier(name), name.start());
        let modifiers = head.modifiers.with(Modifier::Public).with(Modifier::Implicit);
        self.declare(Head { modifiers, ..head }, enclosing, |b| {
            b.node(Kind::Returns, "", parameter.start(), |b| b.lower_or_blank(parameter.field("type")));
        });
    }

    /// What follows `=` in a declarator or parameter.
    pub fn initial_value<'t>(&self, syntax: Syntax<'t>) -> Option<Syntax<'t>> {
        syntax.all_children().skip_while(|token| token.kind() != "=").nth(1)
    }

    pub fn signature(&mut self, syntax: Syntax, extension: Option<Syntax>) {
        self.attributes(syntax);
        extension.into_iter().chain([syntax]).for_each(|owner| self.type_parameters(owner));
        if let Some(returned) = syntax.field("returns").or(syntax.field("type")) {
            self.node(Kind::Returns, "", returned.start(), |b| b.lower(returned));
        }
        if let Some(interface) = syntax.child("explicit_interface_specifier") {
            self.node(Kind::Bases, "", interface.start(), |b| b.lower_all(interface.children()));
        }
        extension
            .and_then(|block| block.child("receiver_parameter"))
            .into_iter()
            .for_each(|receiver| self.parameter(receiver));
        for part in syntax.children() {
            match part.kind() {
                "parameter_list" | "bracketed_parameter_list" => self.parameters(part),
                "implicit_parameter" => {
                    self.node(Kind::Parameter, self.identifier(part), part.start(), |b| b.lower_or_blank(None))
                }
                _ => {}
            }
        }
    }

    fn type_parameters(&mut self, owner: Syntax) {
        for name in owner.all("type_parameter_list").flat_map(Syntax::children).filter_map(|each| each.field("name")) {
            let written = self.identifier(name);
            let clause = owner
                .all("type_parameter_constraints_clause")
                .find(|clause| clause.child("identifier").is_some_and(|of| self.identifier(of) == written));
            let constraints = clause.into_iter().flat_map(Syntax::children).filter_map(|each| each.field("type"));
            self.node(Kind::TypeParameter, written, name.start(), |b| b.lower_all(constraints));
        }
    }

    fn parameters(&mut self, list: Syntax) {
        list.all("parameter").for_each(|parameter| self.parameter(parameter));
        // The grammar puts the type and name of a `params` parameter directly in the list.
        if list.field("name").is_some() {
            self.parameter(list);
        }
    }

    fn parameter(&mut self, syntax: Syntax) {
        let name = syntax.field("name");
        self.node(
            Kind::Parameter,
            name.map_or("", |name| self.identifier(name)),
            name.unwrap_or(syntax).start(),
            |b| {
                b.lower_or_blank(syntax.field("type"));
                b.attributes(syntax);
                let default = b.initial_value(syntax);
                if default.is_some() || syntax.all_children().any(|word| b.text(word) == "params") {
                    b.node(Kind::Default, "", syntax.start(), |b| b.lower_all(default));
                }
            },
        );
    }

    fn attributes(&mut self, owner: Syntax) {
        for attribute in owner.all("attribute_list").flat_map(|list| list.all("attribute")) {
            self.node(Kind::Attribute, "", attribute.start(), |b| {
                b.lower_or_blank(attribute.field("name"));
                b.arguments(attribute.child("attribute_argument_list"));
            });
        }
    }

    pub fn bodies(&mut self, syntax: Syntax) {
        for part in syntax.children() {
            match (part.role(), part.kind()) {
                ("body" | "value", _) | (_, "constructor_initializer" | "block") => self.body("", part),
                ("accessors", _) => {
                    for accessor in part.children() {
                        let name = accessor.field("name").map_or("", |name| self.text(name));
                        accessor.field("body").into_iter().for_each(|body| self.body(name, body));
                    }
                }
                _ => {}
            }
        }
    }

    fn body(&mut self, name: &str, code: Syntax) {
        self.node(Kind::Body, name, code.start(), |b| b.lower(code));
    }
}
