//! Chooses the tokens of a C# file that a level of reduction keeps.

use std::time::Instant;

use super::MAX_PARSED_BYTES;
use super::directives::Directives;
use super::printer::{Printer, is_balanced};
use super::tree::{Syntax, Tree};
use crate::level::Level;
use crate::parsing::PARSE_DEADLINE;

/// Deeper code is copied as it is.
const MAX_DEPTH: usize = 300;
const LITERALS: [&str; 5] = [
    "string_literal",
    "verbatim_string_literal",
    "raw_string_literal",
    "interpolated_string_expression",
    "character_literal",
];
const TYPES: [&str; 5] =
    ["class_declaration", "struct_declaration", "record_declaration", "interface_declaration", "enum_declaration"];
const LISTS: [&str; 4] =
    ["compilation_unit", "file_scoped_namespace_declaration", "declaration_list", "extension_body"];
/// What speaks to debuggers, analyzers and the just-in-time compiler.
const NOISE: [&str; 12] = [
    "MethodImpl",
    "ExcludeFromCodeCoverage",
    "SuppressMessage",
    "UnconditionalSuppressMessage",
    "GeneratedCode",
    "CompilerGenerated",
    "EditorBrowsable",
    "Pure",
    "UsedImplicitly",
    "PublicAPI",
    "ComVisible",
    "CLSCompliant",
];
/// What is more like a body than a signature.
const DATA: [&str; 6] = ["InlineData", "TestCase", "DataRow", "Arguments", "ProducesResponseType", "SwaggerOperation"];

/// `None` for a text that is too large or too slow to parse.
pub fn reduce(text: &str, level: Level) -> Option<String> {
    (text.len() <= MAX_PARSED_BYTES).then_some(())?;
    let directives = Directives::scan(text);
    let deadline = Instant::now() + PARSE_DEADLINE;
    let mut tree = Tree::parse(&directives.with_every_branch(text), deadline)?;
    // Where the branches do not read as one text, the first are reduced and the others kept.
    let has_errors = tree.errors().next().is_some();
    if let Some(variant) = has_errors.then(|| directives.variants().into_iter().next()).flatten() {
        tree = Tree::parse(&directives.with_only(text, &variant), deadline)?;
    }
    let mut reducer = Reducer {
        text,
        level,
        has_unread_branches: has_errors,
        printer: Printer::new(text, level >= Level::Aggressive),
    };
    reducer.children(tree.root(), 0);
    Some(reducer.printer.finish())
}

/// Directives are left to the printer, which finds them between the tokens.
fn is_code(node: &Syntax) -> bool {
    !node.kind().starts_with("preproc") && !node.kind().starts_with('#')
}

struct Reducer<'t> {
    text: &'t str,
    level: Level,
    has_unread_branches: bool,
    printer: Printer<'t>,
}

impl<'t> Reducer<'t> {
    fn children(&mut self, holder: Syntax, depth: usize) {
        self.members(holder, false, depth);
    }

    fn members(&mut self, holder: Syntax, is_in_interface: bool, depth: usize) {
        for node in holder.all_children().filter(is_code) {
            let is_listed = LISTS.contains(&holder.kind())
                && node.all_children().next().is_some()
                && holder.field("name").is_none_or(|name| name.span() != node.span());
            if is_listed {
                self.printer.start_line();
            }
            let is_split = is_listed && self.has_unread_branches && !is_balanced(self.slice(node));
            if is_split
                && self.level >= Level::Skeleton
                && node.child("declaration_list").is_none()
                && !node.kind().contains("namespace")
            {
                // Its other branches were not read, and fit only the whole of this one.
                let level = std::mem::replace(&mut self.level, Level::Aggressive);
                self.node(node, holder, depth + 1);
                self.level = level;
            } else if is_listed
                && !is_split
                && self.level == Level::PublicApi
                && !self.is_exposed(node, is_in_interface)
            {
                self.printer.skip(node.span());
            } else {
                self.node(node, holder, depth + 1);
            }
        }
    }

    fn node(&mut self, node: Syntax, holder: Syntax, depth: usize) {
        let keeps_bodies = self.level < Level::Skeleton;
        let span = node.span();
        match node.kind() {
            "using_directive" | "extern_alias_directive" => self.printer.skip(span),
            // A signature is not whole without its namespace.
            "file_scoped_namespace_declaration" if keeps_bodies => {
                let header_end = node.child(";").map_or(span.start, |end| end.span().end);
                self.printer.skip(span.start..header_end);
                self.children(node, depth);
            }
            "namespace_declaration" if keeps_bodies => self.unwrap(node, depth),
            "attribute_list" | "global_attribute" if self.is_noise(node) => self.printer.skip(span),
            kind if LITERALS.contains(&kind)
                || kind == "ERROR"
                || depth > MAX_DEPTH
                || node.all_children().next().is_none() =>
            {
                self.printer.keep(span)
            }
            _ if keeps_bodies => self.children(node, depth),
            "declaration_list" => self.members(node, holder.kind() == "interface_declaration", depth),
            "global_statement" | "constructor_initializer" => self.printer.skip(span),
            "block" | "arrow_expression_clause"
                if holder.kind() == "accessor_declaration"
                    && holder.all_children().any(|word| matches!(word.kind(), "add" | "remove")) =>
            {
                self.printer.replace(span.start..holder.span().end, "{}");
            }
            "block" => self.printer.replace(span, ";"),
            "arrow_expression_clause" if matches!(holder.kind(), "property_declaration" | "indexer_declaration") => {
                self.printer.replace(span.start..holder.span().end, "{get;}")
            }
            "arrow_expression_clause" => self.printer.skip(span),
            "property_declaration" | "field_declaration" | "event_field_declaration"
                if !self.has_modifier(node, "const") =>
            {
                self.without_initializers(node, depth)
            }
            _ => self.children(node, depth),
        }
    }

    fn without_initializers(&mut self, holder: Syntax, depth: usize) {
        for node in holder.all_children() {
            match node.kind() {
                "=" => return self.printer.skip(node.start()..holder.span().end),
                "variable_declaration" | "variable_declarator" => self.without_initializers(node, depth + 1),
                _ => self.node(node, holder, depth + 1),
            }
        }
    }

    fn unwrap(&mut self, namespace: Syntax, depth: usize) {
        let Some(body) = namespace.child("declaration_list") else { return self.children(namespace, depth) };
        self.printer.skip(namespace.start()..body.start() + 1);
        let outer = self.printer.dedent_to(body.children().find(is_code).map(Syntax::start));
        for node in body.children().filter(is_code) {
            self.printer.start_line();
            self.node(node, body, depth + 1);
        }
        let closing = body.child("}").map_or(namespace.span().end, Syntax::start);
        self.printer.skip(closing..namespace.span().end);
        self.printer.dedent = outer;
    }

    fn slice(&self, node: Syntax) -> &'t str {
        self.text.get(node.start() as usize..node.span().end as usize).unwrap_or_default()
    }

    fn has_modifier(&self, node: Syntax, word: &str) -> bool {
        node.all("modifier").any(|modifier| self.slice(modifier) == word)
    }

    fn is_noise(&self, list: Syntax) -> bool {
        self.level >= Level::Aggressive
            && list.all("attribute").all(|attribute| {
                let name =
                    attribute.field("name").map_or("", |name| self.slice(name)).rsplit('.').next().unwrap_or_default();
                let name = name.strip_suffix("Attribute").unwrap_or(name);
                NOISE.contains(&name)
                    || name.starts_with("Debugger")
                    || name.starts_with("Assembly") && list.kind() == "global_attribute"
                    || (self.level >= Level::Skeleton && DATA.contains(&name))
            })
    }

    fn is_exposed(&self, node: Syntax, is_in_interface: bool) -> bool {
        let has = |word| self.has_modifier(node, word);
        let states_none = !["private", "internal", "file"].into_iter().any(has);
        has("public")
            || (has("protected") && !has("private"))
            || node.kind().contains("namespace")
            || node.kind() == "extension_declaration"
            // Another part may say that it is public.
            || (states_none && ((TYPES.contains(&node.kind()) && has("partial")) || is_in_interface))
    }
}
