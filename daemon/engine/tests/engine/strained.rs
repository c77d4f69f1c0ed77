//! Code that is odd, wrong or half typed.

use fuse_engine::edits::replace_declaration;
use fuse_engine::query::{Asker, Renderable, ResolveKind, impact};

use crate::workspace::{application, graph, index, resolve};

#[test]
fn an_alias_that_leads_back_to_itself_ends() {
    for code in
        ["namespace N; global using A = A; class C : A {}", "using X = C.Missing; class C : X {} class Missing {}"]
    {
        let index = index(&format!("//- A.cs\n{code}"));
        let text = impact(&graph(&index), &Asker::default(), "C", None, None).unwrap().text(&Asker::default());
        assert!(text.contains("C is not public API"), "{text}");
    }
}

#[test]
fn lists_that_double_on_every_line_do_not_hide_what_follows() {
    let lists: String = (1..60).map(|at| format!("var a{at} = new[] {{ a{0}, a{0} }};", at - 1)).collect();
    let index =
        application(&format!("var a0 = 1; {lists} services.AddScoped<IS, S>();"), "interface IS {} class S : IS {}");
    assert!(resolve(&index, ResolveKind::Service, "IS").starts_with("IS wired"));
}

#[test]
fn unclosed_methods_are_read_to_a_bounded_depth() {
    let index = index(&format!("//- A.cs\nclass A {{ {} ?? {}", "public void F() {".repeat(2_000), "}".repeat(2_001)));
    assert!((1..100).contains(&index.file("A.cs").unwrap().symbols().count()));
}

#[test]
fn deleting_a_member_leaves_the_documentation_of_the_type_on_its_line() {
    let index = index("//- A.cs\n/// About A.\nclass A { void M() { } }");
    let (_, text) = replace_declaration(&graph(&index), "", "A.M", "").unwrap();
    assert!(text.starts_with("/// About A.\nclass A {") && !text.contains("M()"), "{text}");
}

#[test]
fn a_partial_type_is_found_from_the_folder_of_any_part() {
    let index = index("//- A.cs\npartial class A { }\n//- Later/Part.cs\npartial class A { }");
    let asker = Asker { folder: "Later".to_owned(), ..Asker::default() };
    assert!(impact(&graph(&index), &asker, "A", None, None).is_ok());
}
