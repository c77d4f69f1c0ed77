//! Tool calls that answer `running:` and are taken up again.

use serde_json::{Value, json};

use crate::support::{Mcp, Sandbox, library_with};

#[test]
fn a_long_call_goes_on_and_never_gives_an_answer_from_before_an_edit() {
    let shop = Sandbox::new().with_compiler().with_fixture("shop").with_config("call_seconds = 0");
    let mut mcp = Mcp::start(&shop, &[]);
    let user = json!({"file": "src/Shop.Domain/User.cs", "content": "namespace Shop.Domain; class User : Later { }"});
    let waiting = mcp.call_once("fuse_check", &user).unwrap();
    assert!(waiting.starts_with("running:") && waiting.contains("same call again"), "{waiting}");
    assert!(mcp.call("fuse_check", user.clone()).unwrap().contains("CS0246"));

    let built = json!({"grade": "build", "file": user["file"], "content": user["content"]});
    assert!(mcp.call_once("fuse_check", &built).unwrap().starts_with("running:"));
    shop.write("src/Shop.Domain/Later.cs", "namespace Shop.Domain; class Later { }");
    let after = mcp.call("fuse_check", built).unwrap();
    assert!(after.starts_with("clean (build)"), "{after}");
}

/// Starts a call, changes something, and gives the answer that the same call comes to.
fn across(mcp: &mut Mcp, (tool, arguments): (&str, &Value), changed: &str, change: impl FnOnce()) -> String {
    assert!(mcp.call_once(tool, arguments).unwrap().starts_with("running:"));
    change();
    let resumed = mcp.call_once(tool, arguments).unwrap();
    assert!(resumed.contains("begun anew") && resumed.contains(&format!("{changed} changed")), "{resumed}");
    mcp.call(tool, arguments.clone()).unwrap()
}

#[test]
fn a_long_call_starts_anew_after_changes_that_the_index_does_not_see() {
    let linked = r#"<ItemGroup><Compile Include="../../Linked.cs" /></ItemGroup>"#;
    let work = Sandbox::new().with_compiler().with_config("call_seconds = 0").with_files(&[
        (".gitignore", "Local.cs\n*.log\nobj/\n"),
        ("A/A.csproj", &library_with(linked)),
        ("A/A.cs", "class A { }"),
        ("A/Local.cs", "class Local { }"),
        ("../Linked.cs", "class Linked { }"),
    ]);
    work.commit();
    work.run(&["index"]);
    let mut mcp = Mcp::start(&work, &[]);
    let edit = json!({"grade": "build", "file": "A/A.cs", "content": "class A { public Local a; public Linked b; }"});
    let check = ("fuse_check", &edit);

    let deleted = across(&mut mcp, check, "Local.cs", || std::fs::remove_file(work.root.join("A/Local.cs")).unwrap());
    assert!(deleted.contains("CS0246"), "{deleted}");
    let created = across(&mut mcp, check, "Local.cs", || work.write("A/Local.cs", "class Local { }"));
    assert!(created.starts_with("clean"), "{created}");
    let outside = across(&mut mcp, check, "Linked.cs", || work.write("../Linked.cs", "class Other { }"));
    assert!(outside.contains("CS0246"), "{outside}");
    across(&mut mcp, check, "project.assets.json", || assert_eq!(work.dotnet(&["restore", "A"]).status, 0));

    assert!(mcp.call_once("fuse_check", &edit).unwrap().starts_with("running:"));
    work.write("A/today.log", "a running application writes here");
    assert!(!mcp.call_once("fuse_check", &edit).unwrap().contains("anew as"));

    work.write("A/A.cs", "class A : Absent { }");
    let handoff = ("fuse_review", &json!({"handoff": true}));
    let committed = across(&mut mcp, handoff, "compares with", || work.commit());
    assert!(!committed.contains("is red"), "{committed}");
    work.run(&["check", "--delta", "--mark-green"]);
    work.write("A/A.cs", "class A : Missing { }");
    let accepted = across(&mut mcp, handoff, "baseline", || drop(work.run(&["check", "--delta", "--mark-green"])));
    assert!(!accepted.contains("is red"), "{accepted}");
}
