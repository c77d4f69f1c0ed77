//! What is declared, however the file is written and however the symbol is asked for.

use fuse_engine::search::SymbolQuery;

use crate::workspace::{graph, index};

/// Every declaration of a file, as `kind name(parameters) [condition]`.
fn declared(source: &str) -> Vec<String> {
    let index = index(&format!("//- A.cs\n{source}"));
    let describe = |symbol: fuse_engine::index::Symbol| {
        let condition = symbol
            .file
            .facts()
            .condition_at(symbol.declaration().at)
            .map(|condition| format!(" [{condition}]"))
            .unwrap_or_default();
        format!("{} {}{}{condition}", symbol.kind().word(), symbol.qualified_name(), symbol.parameter_list())
    };
    index.file("A.cs").unwrap().symbols().map(describe).collect()
}

#[test]
fn members_in_every_branch_are_found_with_their_condition() {
    let source = "class A {\n#if NEW // why\n void One() {}\n#elif OLD || ODD\n void Two() {}\n #else\n#if DEEP\n void Three() {}\n#endif\n#endif\n void Four() {} }";
    assert_eq!(
        declared(source),
        [
            "class A",
            "method A.One() [NEW]",
            "method A.Two() [!NEW && (OLD || ODD)]",
            "method A.Three() [!NEW && !(OLD || ODD) && DEEP]",
            "method A.Four()"
        ]
    );
}

#[test]
fn two_signatures_may_share_one_body() {
    let source = "class A {\n#if WIDE\n void Run(long x)\n#else\n void Run(int x)\n#endif\n { }\n void After() {} }";
    assert_eq!(
        declared(source),
        ["class A", "method A.Run(long) [WIDE]", "method A.After()", "method A.Run(int) [!WIDE]"]
    );
}

#[test]
fn a_directive_inside_a_string_or_comment_is_none() {
    let source =
        "class A { string a = @\"\n#if X\n\"; string b = \"\"\"\n#if Y\n\"\"\"; /*\n#if Z\n*/ char c = '\"'; }";
    assert_eq!(declared(source), ["class A", "field A.a", "field A.b", "field A.c"]);
}

#[test]
fn modern_syntax_is_understood() {
    let source = r#"
        System.Console.WriteLine("top");
        namespace N.M {
            [Marked] public class Primary([FromKeyedServices("a")] IThing thing) : Base(thing) { public required int Größe { get; init; } }
            public readonly record struct Point<T>(T X, T Y);
            file class Hidden { const string Raw = """ { class NotReal {} """; int a, @event; }
            static class Extensions { extension<T>(List<T> list) { public bool IsEmpty => list.Count == 0; public void Fill(params T[] items) { } } }
            enum Colour { Red } delegate void Handler(int x);
            struct S { public static S operator +(S a, S b) => a; public int this[int i] => i; event Handler Fired; void IThing.Do() { } }
        }"#;
    let expected = "class N.M.Primary|property N.M.Primary.Größe|record N.M.Point<T>|property N.M.Point<T>.X|property N.M.Point<T>.Y|\
        class N.M.Hidden|constant N.M.Hidden.Raw|field N.M.Hidden.a|field N.M.Hidden.event|class N.M.Extensions|\
        property N.M.Extensions.IsEmpty|method N.M.Extensions.Fill(List<T>, T[])|enum N.M.Colour|constant N.M.Colour.Red|delegate N.M.Handler|\
        struct N.M.S|operator N.M.S.operator +(S, S)|indexer N.M.S.this(int)|event N.M.S.Fired|method N.M.S.Do()|class Program|method Program.Main()";
    assert_eq!(declared(source), expected.split('|').collect::<Vec<_>>());
}

#[test]
fn what_parses_of_a_broken_file_is_indexed() {
    for source in [
        "namespace N; public class A { public void Before() {} public void Typing() { var x = foo.; } public void After() {} }",
        "namespace N; public class A { public void Before() {} public void Typing() { if (x) { } public void After() {} }",
        "namespace N { public class A { public void Before() {} public void After() {} public void Typing() { Call(1, ",
        "namespace N;\npublic class A : IA\n{\n public void Before() {}\n public void After() {}\n public int Typing(\n",
        "namespace N; class A {\n<<<<<<< HEAD\n void Before() {\n=======\n void After() {\n>>>>>>> other\n } }",
    ] {
        let found = declared(source).join("|");
        assert!(
            ["class N.A", "method N.A.Before()", "method N.A.After()"].iter().all(|wanted| found.contains(wanted)),
            "{source}\n{found}"
        );
    }
}

#[test]
fn no_mangled_text_makes_the_extractor_panic() {
    let source = include_str!("../../../../tests/fixtures/shop/src/Shop.Application/Orders/OrderService.cs");
    let scraps = [
        "\n#if A\n",
        "\n#else\n",
        "\n#endif\n",
        "\n#elif",
        "\n=======\n",
        "\n<<<<<<< x\n",
        "\"",
        "@\"",
        "$\"{",
        "\"\"\"",
        "/*",
        "{",
        "}",
        "(",
        "<",
        "é",
        "\r",
        "\\",
        "'",
        "?.",
    ];
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..400 {
        let mut text = source.to_owned();
        for _ in 0..random.usize(1..6) {
            let start = text.floor_char_boundary(random.usize(..text.len()));
            text.replace_range(
                start..text.floor_char_boundary(start + random.usize(..12)),
                random.choice(scraps).unwrap(),
            );
        }
        let index = index(&format!("//- A.cs\n{text}"));
        for symbol in index.file("A.cs").unwrap().symbols() {
            assert!(
                text.get(symbol.declaration().span.start as usize..symbol.declaration().span.end as usize).is_some(),
                "{text}"
            );
            graph(&index).uses(symbol).for_each(drop);
        }
    }
}

#[test]
fn a_symbol_is_found_however_it_is_written() {
    let index = index(
        "//- A.cs\nnamespace Ns { class Foo { Foo(int x) {} void Bar() {} void Bar(int a) {} void Bar(List<string>? a, int b) {} class In {} } class Foo<T> {} }\nnamespace Other { class Foo {} }",
    );
    let graph = graph(&index);
    for (query, expected) in [
        ("Foo", "Ns.Foo Ns.Foo<T> Other.Foo"),
        ("foo", "Ns.Foo Ns.Foo<T> Other.Foo"),
        ("global::Other.Foo", "Other.Foo"),
        ("Foo<T>", "Ns.Foo<T>"),
        ("Ns.Foo`1", "Ns.Foo<T>"),
        ("Foo+In", "Ns.Foo.In"),
        ("Foo.Bar", "Ns.Foo.Bar() Ns.Foo.Bar(int) Ns.Foo.Bar(List<string>, int)"),
        ("Foo.Bar()", "Ns.Foo.Bar()"),
        ("Foo.Bar(System.Int32)", "Ns.Foo.Bar(int)"),
        ("Bar(List<string> a, int b)", "Ns.Foo.Bar(List<string>, int)"),
        ("Foo(int)", "Ns.Foo.Foo(int)"),
        ("Other.Foo.Bar", ""),
    ] {
        let found: Vec<_> = SymbolQuery::parse(query)
            .resolve(&graph, "")
            .iter()
            .map(|symbol| symbol.qualified_name() + &symbol.parameter_list())
            .collect();
        assert_eq!(found.join(" "), expected, "{query}");
    }
}
