//! Reads namespaces, usings and types, and whatever of them a half-typed file still shows.

use super::builder::Builder;
use super::tree::Syntax;
use crate::facts::{Declaration, Kind, Modifier, Modifiers, Scope, SymbolKind, Using};
use crate::source::Span;

const MAX_NESTING: u32 = 64;

/// What lies around a declaration.
#[derive(Clone, Copy, Default)]
pub struct Enclosing<'t> {
    pub scope: u32,
    pub parent: Option<u32>,
    /// The `extension` block around it.
    pub extension: Option<Syntax<'t>>,
    nesting: u32,
}

impl Enclosing<'_> {
    pub fn deeper(self) -> Option<Self> {
        (self.nesting < MAX_NESTING).then_some(Self { nesting: self.nesting + 1, ..self })
    }
}

/// What is known of a declaration before its parts are read.
pub struct Head<'n> {
    pub kind: SymbolKind,
    pub name: &'n str,
    pub at: u32,
    pub modifiers: Modifiers,
    pub arity: usize,
    pub span: Span,
    pub header: Span,
}

impl Builder<'_> {
    pub fn file(&mut self, root: Syntax) {
        self.members(root, Enclosing::default());
        let statements: Vec<_> = root.all("global_statement").collect();
        // In a file with a namespace or with errors, they are more likely the debris of a type.
        let is_program = root.child("file_scoped_namespace_declaration").is_none()
            && !statements
                .iter()
                .flat_map(|statement| statement.children())
                .any(|statement| self.is_stray_method(statement));
        if let (Some(first), Some(last), true) = (statements.first(), statements.last(), is_program) {
            let span = first.start()..last.span().end;
            let modifiers =
                Modifiers::default().with(Modifier::Implicit).with(Modifier::Static).with(Modifier::Partial);
            let head = |kind, name| Head {
                kind,
                name,
                at: 0,
                modifiers,
                arity: 0,
                span: span.clone(),
                header: span.start..span.start,
            };
            let program = self.declare(head(SymbolKind::Class, "Program"), Enclosing::default(), |_| {});
            self.declare(
                head(SymbolKind::Method, "Main"),
                Enclosing { parent: Some(program), ..Enclosing::default() },
                |b| {
                    b.node(Kind::Body, "", span.start, |b| {
                        b.node(Kind::Block, "", span.start, |b| {
                            statements.iter().for_each(|&statement| b.lower(statement))
                        });
                    });
                },
            );
        }
    }

    pub fn members<'t>(&mut self, list: Syntax<'t>, enclosing: Enclosing<'t>) {
        let Some(mut enclosing) = enclosing.deeper() else { return };
        let mut previous: Option<Syntax> = None;
        for child in list.all_children() {
            match child.kind() {
                "using_directive" => self.using(child, enclosing.scope),
                "namespace_declaration" => {
                    let scope = self.namespace(child.field("name"), enclosing.scope);
                    child
                        .field("body")
                        .into_iter()
                        .for_each(|body| self.members(body, Enclosing { scope, ..enclosing }));
                }
                "file_scoped_namespace_declaration" => {
                    enclosing.scope = self.namespace(child.field("name"), enclosing.scope);
                    self.members(child, enclosing);
                }
                "extension_declaration" => {
                    let enclosing = Enclosing { extension: Some(child), ..enclosing };
                    child.child("extension_body").into_iter().for_each(|body| self.members(body, enclosing));
                }
                "ERROR" | "declaration_list" | "enum_member_declaration_list" => self.members(child, enclosing),
                "identifier" | "qualified_name" if list.kind() == "ERROR" => {
                    self.recover(previous, child, list, &mut enclosing)
                }
                kind => match kind.strip_suffix("_declaration").and_then(type_kind) {
                    Some(kind) => self.type_declaration(child, kind, enclosing),
                    None => self.member(child, enclosing),
                },
            }
            previous = Some(child);
        }
    }

    /// An unclosed brace leaves a type's keyword, name and members side by side in an error node.
    fn recover(&mut self, keyword: Option<Syntax>, name: Syntax, error: Syntax, enclosing: &mut Enclosing) {
        let Some(keyword) = keyword else { return };
        if keyword.kind() == "namespace" {
            enclosing.scope = self.namespace(Some(name), enclosing.scope);
        } else if let Some(kind) = type_kind(keyword.kind()) {
            let span = keyword.start()..error.span().end;
            let header = keyword.start()..name.span().end;
            let head = Head {
                kind,
                name: self.identifier(name),
                at: name.start(),
                modifiers: Modifiers::default(),
                arity: 0,
                span,
                header,
            };
            let later = error.all_children().skip_while(|token| token.start() <= name.start());
            let bases = later.take_while(|token| token.kind() != "{").find(|token| token.kind() == "base_list");
            enclosing.parent =
                Some(self.declare(head, *enclosing, |b| bases.into_iter().for_each(|bases| b.bases(bases))));
        }
    }

    fn namespace(&mut self, name: Option<Syntax>, parent: u32) -> u32 {
        let Some(name) = name else { return parent };
        if let Some(&known) = self.scopes.get(&name.start()) {
            return known;
        }
        let outer = self.facts.strings.get(self.facts.scopes[parent as usize].namespace);
        let whole = format!("{outer}.{}", self.dotted(name));
        let namespace = self.intern(whole.trim_start_matches('.'));
        self.facts.scopes.push(Scope { namespace, parent: Some(parent), usings: Vec::new() });
        let index = self.facts.scopes.len() as u32 - 1;
        self.scopes.insert(name.start(), index);
        index
    }

    fn dotted(&self, name: Syntax) -> String {
        let text = self.text(name);
        let text = text.split('<').next().unwrap_or(text);
        text.rsplit("::").next().unwrap_or(text).chars().filter(|c| !c.is_whitespace() && *c != '@').collect()
    }

    fn using(&mut self, directive: Syntax, scope: u32) {
        let Some(target) = directive.children().last() else { return };
        if self.scopes.insert(directive.start(), scope).is_some() {
            return;
        }
        let alias = directive.child("=").and(directive.field("name")).map_or("", |alias| self.identifier(alias));
        let using = Using {
            alias: self.intern(alias),
            is_static: directive.child("static").is_some(),
            is_global: directive.child("global").is_some(),
            path: self.intern(&self.dotted(target)),
            node: self.numbered_node(Kind::Using, scope, directive.start(), |b| b.lower(target)),
        };
        self.facts.scopes[scope as usize].usings.push(using);
    }

    fn type_declaration<'t>(&mut self, syntax: Syntax<'t>, kind: SymbolKind, enclosing: Enclosing<'t>) {
        let Some(name) = syntax.field("name") else { return };
        let index = self.declare(self.head(syntax, kind, self.identifier(name), name.start()), enclosing, |b| {
            b.signature(syntax, None);
            syntax.all("base_list").for_each(|bases| b.bases(bases));
        });
        let inside = Enclosing { parent: Some(index), extension: None, ..enclosing };
        if kind == SymbolKind::Record {
            syntax
                .all("parameter_list")
                .flat_map(Syntax::children)
                .for_each(|parameter| self.positional_property(parameter, inside));
        }
        syntax
            .all_children()
            .filter(|part| part.role() == "body" || part.kind() == "ERROR")
            .for_each(|body| self.members(body, inside));
    }

    fn bases(&mut self, list: Syntax) {
        let types = list.children().filter(|base| base.kind() != "argument_list");
        self.node(Kind::Bases, "", list.start(), |b| {
            types.for_each(|base| {
                let has_arguments = base.kind() == "primary_constructor_base_type";
                b.lower(if has_arguments { base.field("type").unwrap_or(base) } else { base })
            })
        });
        if let Some(arguments) = list.descendants().find(|part| part.kind() == "argument_list") {
            self.node(Kind::Body, "", arguments.start(), |b| b.lower(arguments));
        }
    }

    pub fn head<'n>(&self, syntax: Syntax, kind: SymbolKind, name: &'n str, at: u32) -> Head<'n> {
        let ends_header = |part: &Syntax| {
            matches!(part.role(), "body" | "accessors" | "value")
                || matches!(part.kind(), ";" | "=" | "constructor_initializer")
        };
        let mut header = syntax
            .all_children()
            .skip_while(|part| part.kind() == "attribute_list")
            .take_while(|part| !ends_header(part));
        let first = header.next().map_or(at..at, Syntax::span);
        let modifiers = syntax.all("modifier").filter_map(|word| modifier(self.text(word)));
        Head {
            kind,
            name,
            at,
            modifiers: modifiers.fold(Modifiers::default(), Modifiers::with),
            arity: syntax.all("type_parameter_list").flat_map(Syntax::children).count(),
            span: syntax.span(),
            header: first.start..header.last().map_or(first.end, |last| last.span().end),
        }
    }

    pub fn declare(&mut self, head: Head, enclosing: Enclosing, parts: impl FnOnce(&mut Self)) -> u32 {
        let key = (head.at, head.kind.is_type());
        if let Some(&index) = self.declared.get(&key) {
            if self.fresh.iter().any(|branch| branch.start < head.span.end && head.span.start < branch.end) {
                let node = self.numbered_node(Kind::Declaration, index, head.at, parts);
                self.facts.declarations[index as usize].alternates.push(node);
            }
            return index;
        }
        let index = self.facts.declarations.len() as u32;
        // Top-level statements have no name to stand at.
        let at = head.at.max(head.span.start);
        let declaration = Declaration {
            kind: head.kind,
            name: self.intern(head.name),
            modifiers: head.modifiers,
            arity: u8::try_from(head.arity).unwrap_or(u8::MAX),
            parent: enclosing.parent,
            scope: enclosing.scope,
            at,
            span: head.span,
            header: head.header,
            node: self.numbered_node(Kind::Declaration, index, at, parts),
            alternates: Vec::new(),
        };
        self.facts.declarations.push(declaration);
        self.declared.insert(key, index);
        index
    }
}

fn type_kind(keyword: &str) -> Option<SymbolKind> {
    Some(match keyword {
        "class" => SymbolKind::Class,
        "interface" => SymbolKind::Interface,
        "record" => SymbolKind::Record,
        "struct" | "union" => SymbolKind::Struct,
        "enum" => SymbolKind::Enum,
        "delegate" => SymbolKind::Delegate,
        _ => return None,
    })
}

fn modifier(word: &str) -> Option<Modifier> {
    Some(match word {
        "public" => Modifier::Public,
        "protected" => Modifier::Protected,
        "internal" => Modifier::Internal,
        "private" => Modifier::Private,
        "file" => Modifier::File,
        "static" | "const" => Modifier::Static,
        "abstract" => Modifier::Abstract,
        "virtual" => Modifier::Virtual,
        "override" => Modifier::Override,
        "partial" => Modifier::Partial,
        _ => return None,
    })
}
