//! The URLs that tests request.

use super::routes::RouteQuery;
use crate::facts::Kind;
use crate::graph::{Graph, Meaning};
use crate::index::Code;

const MAX_URL_BYTES: usize = 400;
const MAX_CONSTANT_HOPS: usize = 4;
const UNKNOWN: &str = "{value}";
const VERBS: [&str; 5] = ["Get", "Post", "Put", "Delete", "Patch"];

pub struct Url<'s> {
    pub at: Code<'s>,
    pub query: RouteQuery,
}

impl<'s> Url<'s> {
    pub fn all(graph: &Graph<'s>) -> Vec<Self> {
        let files = graph.index.files.values().filter(|file| graph.index.projects.is_test(file));
        let is_whole_text = |code: &Code| {
            matches!(code.kind(), Kind::Text | Kind::Concat)
                && code.parent().is_none_or(|parent| parent.kind() != Kind::Concat)
        };
        files.flat_map(|file| file.code()).filter(is_whole_text).filter_map(|at| Self::at(graph, at)).collect()
    }

    fn at(graph: &Graph<'s>, at: Code<'s>) -> Option<Self> {
        let call = at.parent().filter(|parent| parent.kind() == Kind::Call).map_or("", |call| call.child(0).name());
        let verb = VERBS.into_iter().find(|verb| call.starts_with(verb) && call.ends_with("Async"));
        (verb.is_some() || at.descendants().any(|part| part.name().contains('/'))).then_some(())?;
        let text = text_of(graph, at, MAX_CONSTANT_HOPS);
        let path = text.trim_start_matches(UNKNOWN);
        (!path.is_empty() && path.len() <= MAX_URL_BYTES && !path.split('?').next()?.contains(char::is_whitespace))
            .then(|| Self { at, query: RouteQuery::parse(&format!("{} {path}", verb.unwrap_or("*"))) })
    }
}

fn text_of<'s>(graph: &Graph<'s>, code: Code<'s>, hops: usize) -> String {
    let value = || match graph.meaning(code) {
        Meaning::Member(member, _) => member.code().all(Kind::Body).next().map(|body| body.child(0)),
        Meaning::Variable(variable) => (variable.kind() == Kind::Local).then(|| variable.child(1)),
        _ => None,
    };
    match code.kind() {
        Kind::Text => code.name().to_owned(),
        Kind::Concat if hops > 0 => {
            code.children().map(|part| text_of(graph, part, hops - usize::from(part.kind() == Kind::Concat))).collect()
        }
        Kind::Name | Kind::Member if hops > 0 => {
            value().map_or(UNKNOWN.to_owned(), |value| text_of(graph, value, hops - 1))
        }
        _ => UNKNOWN.to_owned(),
    }
}
