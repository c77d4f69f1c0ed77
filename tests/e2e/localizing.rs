//! `localize`, and the searches beside it.

use expect_test::expect;

use crate::support::{ORDER_SERVICE, Sandbox, column};

#[test]
fn anchors_lead_and_what_names_no_code_gets_nothing() {
    let shop = Sandbox::new().with_fixture("shop");
    let localize = |task: &str| shop.json(&["localize", "--task", task]);
    let frame = localize("at X.Y() in C:\\agent\\src\\Shop.Application\\Orders\\OrderService.cs:line 20");
    assert_eq!(
        (&frame["grade"], &frame["candidates"][0]["path"]),
        (&"confident".into(), &ORDER_SERVICE.into()),
        "{frame}"
    );
    assert_eq!(
        localize("POST /api/orders gives 500")["candidates"][0]["path"],
        "src/Shop.Api/Controllers/OrdersController.cs"
    );
    assert_eq!(localize("marking as paid twice")["candidates"][0]["path"], "src/Shop.Domain/Order.cs");
    for title in [
        "Merge branch 'OrderService' into main",
        "Merge branch 'main' into orders",
        "Fix the MyGet feed",
        "Bump xunit from 2.4.1 to 2.4.2",
        "ci: cache the order of jobs",
    ] {
        let answer = localize(title);
        assert!(
            answer["grade"] == "insufficient" && column(&answer["candidates"], "path").is_empty(),
            "{title}: {answer}"
        );
    }
    let vague = shop.json(&["localize", "--strict", "--task", "zebras gallop sideways"]);
    assert!(
        vague["grade"] == "insufficient"
            && column(&vague["candidates"], "path").is_empty()
            && vague["navigation"].is_object(),
        "{vague}"
    );
    assert!(shop.run(&["context", "--task", "marking as paid twice"]).out.contains("void MarkPaid()"));
}

#[test]
fn a_feature_gets_all_that_carries_its_data_and_not_what_shares_its_words() {
    let data = "(string Street, string City, string Country)";
    let work = Sandbox::new().with_files(&[
        ("Chat/Greeting.cs", "class GreetingMessage { string Message; void AddMessage(string greetingMessage) { } }"),
        ("Domain/Parcel.cs", "class Parcel { public string To { get; set; } public int Grams { get; set; } }"),
        ("Data/Table.cs", "class Table : IEntityTypeConfiguration<Parcel> { }"),
        ("App/Ship.cs", &format!("record Ship{data} : IRequest;")),
        ("App/Clerk.cs", "class Clerk : IRequestHandler<Ship> { public void Handle(Ship it) => Keep(new Parcel()); }"),
        ("App/Rules.cs", "class Rules : AbstractValidator<Ship> { }"),
        ("Api/Desk.cs", "class Desk { void Post() => mediator.Send(new Ship(a, b, c)); }"),
        ("Web/Form.cs", &format!("record Form{data};")),
        ("Web/Counter.razor", "<p>@form.City</p>\n@code { Form form; }"),
    ]);
    let plan = work.shown(&["context", "--task", "Add a greeting message to parcels: printed", "--plan-only"]);
    expect![[r#"
        <context tokens="188" index="ready, syntax, 9 files">
        <notes>
        the task's grade is partial: no file stands out
        </notes>
        <manifest>
        Domain/Parcel.cs:1 seed full 23 tokens: task, entity
        App/Clerk.cs:1 related full 22 tokens: task, handler
        Data/Table.cs:1 related full 11 tokens: task, configuration
        App/Ship.cs:1 related full 14 tokens: task, command
        Api/Desk.cs:1 related full 18 tokens: task, sender
        Web/Form.cs:1 related full 11 tokens: task, same data
        App/Rules.cs:1 related full 10 tokens: task, validator
        Web/Counter.razor:1 related full 14 tokens: task, page
        </manifest>
        <related>
        Chat/Greeting.cs task, rank 6
        </related>
        </context>
    "#]]
    .assert_eq(&plan);
}

#[test]
fn a_fault_gets_the_helpers_of_what_it_names_and_one_test_and_only_the_names_of_other_files() {
    let filler: String = (0..90).map(|at| format!("    public int Other{at}() {{ return {at}; }}\r\n")).collect();
    let class = |name: &str, member: &str| format!("public class {name} {{\r\n    {member}\r\n{filler}}}");
    let work = Sandbox::new().with_files(&[
        ("Till.cs", &class("Till", "public int GrossPrice(int net) => net + new Sums().Part(net);")),
        ("Sums.cs", &class("Sums", "public int Part(int n) => n / 5;")),
        ("Notes.md", &"The gross price is low. ".repeat(400)),
        ("Tests/Tests.csproj", r#"<Project><ItemGroup><PackageReference Include="xunit" /></ItemGroup></Project>"#),
        ("Tests/TillTests.cs", &class("TillTests", "[Fact] public void Gross() => new Till().GrossPrice(5);")),
    ]);
    let answer = work.shown(&["context", "GrossPrice is too low for small amounts"]);
    for part in ["=> n / 5;", "GrossPrice(5)", r#"<file path="Sums.cs" eol="crlf">"#, "\nNotes.md task, rank"] {
        assert!(answer.contains(part), "{part} is not in {answer}");
    }
    assert_eq!(answer.matches("seed focused").count(), 2, "{answer}");
}

#[test]
fn new_commits_and_saved_files_count_at_once() {
    let work = Sandbox::new().with_files(&[("A.cs", "class A { }"), ("B.cs", "class B { }")]);
    work.commit();
    let first = |task: &str| work.json(&["localize", "--task", task])["candidates"][0]["path"].clone();
    work.write("A.cs", "class A { void ThrottleUploads() { } }");
    assert_eq!(first("uploads are throttled"), "A.cs");
    work.write("B.cs", "class B { int x; }");
    work.git(&["commit", "--quiet", "--message", "Mend the flux capacitor", "B.cs"]);
    crate::support::eventually("the commit is read", || first("flux capacitor") == "B.cs");
}

#[test]
fn other_languages_have_symbols_neighbours_and_skeletons() {
    let files = [
        ("a.py", "class PyCart:\n    def py_total(self):\n        return hidden_body()\n", "py_total"),
        ("a.js", "export function jsTotal(a) { return hidden_body(); }\n", "jsTotal"),
        ("a.ts", "export class TsCart { tsTotal(): number { return hidden_body(); } }\n", "tsTotal"),
        ("a.go", "package a\nfunc GoTotal() int { return hidden_body() }\n", "GoTotal"),
        ("A.java", "class JavaCart { int javaTotal() { return hidden_body(); } }\n", "javaTotal"),
        ("a.rs", "pub fn rust_total() -> u8 { hidden_body() }\n", "rust_total"),
    ];
    let work = Sandbox::new().with_files(&files.map(|(path, text, _)| (path, text)));
    for (path, _, name) in files {
        assert_eq!(column(&work.json(&["resolve", "--symbol", name])["targets"], "path"), [path]);
        let skeleton = work.run(&["reduce", "--level", "skeleton", "--files", path]).out;
        assert!(skeleton.contains(name) && !skeleton.contains("hidden_body"), "{skeleton}");
    }
    work.write("b.py", "from a import PyCart\n\ndef checkout():\n    return PyCart()\n");
    expect![[r#"
        referenced-by checkout b.py:4
    "#]]
    .assert_eq(&work.shown(&["find", "PyCart", "--kind", "neighbors"]));
}

#[test]
fn names_are_found_by_humps_near_misses_and_in_other_workspaces() {
    let shop = Sandbox::new().with_fixture("shop");
    for query in ["DOS", "DemOrdSer", "DemoOrderServcie"] {
        assert!(shop.run(&["find", query, "--kind", "symbol"]).out.contains("DemoOrderService"), "{query}");
    }
    shop.write("../other/Far.cs", "class FarAway { }");
    shop.git(&["init", "--quiet", "../other"]);
    assert_eq!(shop.run(&["index", "../other"]).status, 0);
    expect![[r#"
        no matches
    "#]]
    .assert_eq(&shop.shown(&["find", "FarAway"]));
    expect![[r#"
        /other/Far.cs:1 class FarAway: class FarAway { }
    "#]]
    .assert_eq(&shop.shown(&["find", "FarAway", "--all-workspaces"]));
    let mut mcp = crate::support::Mcp::start(&shop, &[]);
    let hidden = mcp.call("fuse_find", serde_json::json!({"query": "FarAway", "allWorkspaces": true})).unwrap();
    // A tool call reaches only its roots.
    expect![[r#"
        no matches
        index: ready, syntax, 34 files"#]]
    .assert_eq(&hidden);
}
