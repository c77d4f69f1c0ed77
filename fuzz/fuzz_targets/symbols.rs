//! A symbol as a person might write it, looked up among a few declarations of every shape.
#![no_main]

use std::sync::{Arc, LazyLock};

use fuse_engine::csharp;
use fuse_engine::edits::replace_declaration;
use fuse_engine::graph::Graph;
use fuse_engine::index::{Content, Index};
use fuse_engine::search::SymbolQuery;

const SOURCE: &str = "namespace N.S;
class Foo { Foo(int a) {} void Bar() {} void Bar(ref int[] a, List<string?> b) {} int this[int i] => i; class In<T> {} }
class Foo<T, U> { public static Foo<T, U> operator +(Foo<T, U> a, int b) => a; int x, y; }
static class Größe { static void İç(this Foo foo, (int, int) pair) {} }
record OrderService(int Id);";

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let content = Content::new([0; 32], SOURCE.to_owned(), csharp::extract(SOURCE).expect("valid C#"), None);
    let mut index = Index::default();
    index.apply(vec![("A.cs".into(), Some(Arc::new(content)))]);
    index
});

libfuzzer_sys::fuzz_target!(|written: &str| {
    let graph = Graph::new(&INDEX);
    let query = SymbolQuery::parse(written);
    let resolved = query.resolve(&graph, "");
    let searched = query.search(&graph, "");
    let name = query.name().to_lowercase();

    for symbol in &resolved {
        assert_eq!(symbol.name().to_lowercase(), name, "only that name is resolved");
        assert!(searched.iter().any(|(found, _)| found == symbol), "a search finds whatever resolves");
    }
    assert!(searched.iter().all(|(symbol, _)| symbol.name().to_lowercase().contains(&name)));
    assert!(searched.is_sorted_by_key(|(_, closeness)| *closeness));
    assert!(SymbolQuery::parse(&format!(" {written}\n")).resolve(&graph, "") == resolved, "space around means nothing");

    let mut guesses = query.search_humps(&graph, "").into_iter().chain(query.search_near(&graph, ""));
    assert!(!name.is_empty() || guesses.all(|(symbol, _)| symbol.name().len() <= 1), "nothing resembles no name");
    assert!(query.unmatched(&graph, false).len() < 500, "a refusal never echoes a long query");
    if let Ok((_, text)) = replace_declaration(&graph, "", written, "§") {
        let (before, after) = text.split_once('§').expect("the new content");
        assert!(!resolved.is_empty() && SOURCE.starts_with(before) && SOURCE.ends_with(after));
    }
});
