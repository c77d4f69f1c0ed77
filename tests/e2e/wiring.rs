//! Our wiring against that of the running application.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{DOTNET_ROOT, Sandbox, column, copy, repository};

/// Builds and runs an application, and reads its real service provider and endpoint table.
fn real_links(sandbox: &Sandbox, project: &str, name: &str) -> BTreeSet<String> {
    let [judge, hook, output] =
        ["judge", "hook", name].map(|folder| sandbox.outside(folder).to_str().unwrap().to_owned());
    let build = |project: &str, output: &str| {
        let run = sandbox.dotnet(&[
            "build",
            project,
            "--output",
            output,
            &format!("-p:RestoreConfigFile={}/nuget.config", sandbox.root.display()),
        ]);
        assert_eq!(run.status, 0, "{}", run.out);
    };
    if !sandbox.outside("hook").exists() {
        copy(&repository("tests/fixtures/judge"), judge.as_ref());
        build(&judge, &hook);
    }
    build(project, &output);
    let mut application = sandbox.command(DOTNET_ROOT.join("dotnet"));
    application
        .arg(format!("{output}/{name}.dll"))
        .env("DOTNET_STARTUP_HOOKS", format!("{hook}/Judge.dll"))
        .env("ASPNETCORE_URLS", "http://127.0.0.1:0");
    let ran = application
        .env("HOME", sandbox.outside("cli"))
        .env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1")
        .output()
        .unwrap();
    let printed = String::from_utf8(ran.stdout).unwrap();
    assert!(
        ran.status.success() && !printed.contains("Exception"),
        "{printed}{}",
        String::from_utf8_lossy(&ran.stderr)
    );
    printed.lines().filter_map(|line| line.strip_prefix("link ")).map(str::to_owned).collect()
}

fn our_links(wiring: &Value, application: &str) -> BTreeSet<String> {
    let describe = |link: &Value| {
        let [subject, name, key, lifetime] =
            ["subject", "name", "key", "lifetime"].map(|field| link[field].as_str().unwrap_or_default());
        match link["kind"].as_str().unwrap() {
            "service" => Some(format!("{subject} {key} -> {name} {lifetime}")),
            "route" => Some(format!("{subject} -> {}", if name.ends_with("(lambda)") { "lambda" } else { name })),
            _ => None,
        }
    };
    wiring["links"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|link| link["application"] == application)
        .filter_map(describe)
        .collect()
}

/// Compares from syntax alone, and again once the compiler has bound everything.
fn compare(fixture: &str, applications: &[(&str, &str)]) -> usize {
    let mut sandbox = Sandbox::new().with_fixture(fixture);
    let from_syntax = sandbox.json(&["wiring"]);
    sandbox.run(&["daemon", "stop"]);
    sandbox = sandbox.with_compiler();
    assert_eq!(sandbox.json(&["index"])["index"]["mode"], "semantic");
    let bound = sandbox.json(&["wiring"]);
    assert!(
        bound["links"]
            .as_array()
            .unwrap()
            .iter()
            .all(|link| link["evidence"] == "semantic" || link["kind"] == "request"),
        "{bound}"
    );

    let mut count = 0;
    for (project, name) in applications {
        let real = real_links(&sandbox, project, name);
        for wiring in [&from_syntax, &bound] {
            let ours = our_links(wiring, name);
            assert!(
                ours == real,
                "missing {:#?}, extra {:#?}",
                real.difference(&ours).collect::<Vec<_>>(),
                ours.difference(&real).collect::<Vec<_>>()
            );
            assert_eq!(column(&wiring["faults"], "message"), [""; 0]);
        }
        count += real.len();
    }
    count
}

#[test]
fn services_and_routes_equal_those_of_the_running_applications() {
    let links = compare("shop", &[("src/Shop.Api", "Shop.Api"), ("src/Shop.Worker", "Shop.Worker")])
        + compare("depot", &[(".", "Depot")]);
    assert!(links >= 60, "only {links} links were compared");
    println!("{links} links agree");
}

#[test]
fn a_url_is_matched_by_precedence() {
    let depot = Sandbox::new().with_fixture("depot");
    for (route, expected) in [
        ("GET /api/pallets/newest", "Endpoints.Newest"),
        ("get /API/pallets/7?full=true", "Endpoints.ById"),
        ("GET http://localhost:5000/api/pallets/A-7", "Endpoints.ByCode"),
        ("GET api/pallets/{number:int}", "Endpoints.ById"),
        ("/api/trucks/{anyName}", "TrucksController.Read TrucksController.Remove"),
        ("POST /api/trucks/load", "TrucksController.LoadAsync"),
        ("GET /", "HomeController.Index"),
        ("GET /office/staff", "StaffController.Index"),
        ("POST /stock/count/3", "CountModel.OnPost"),
        ("GET /board/2", "Board"),
        ("DELETE /files/a/b.txt", "Endpoints.MapDepot (lambda)"),
        ("PUT /api/bays/not-a-guid/lock", ""),
        ("POST /api/pallets/newest", ""),
    ] {
        assert_eq!(
            column(&depot.json(&["resolve", "--route", route])["targets"], "name").join(" "),
            expected,
            "{route}"
        );
    }
    assert!(
        column(&depot.json(&["resolve", "--service", "IClock"])["related"], "path")
            .contains(&"Components/Board.razor".to_owned())
    );
    assert_eq!(
        column(&depot.json(&["context", "--route", "GET /fleet", "--depth", "0"])["entries"], "tier"),
        ["focused"]
    );
}

#[test]
fn diagrams_keep_names_as_text() {
    let depot = Sandbox::new().with_fixture("depot");
    let mermaid = depot.run(&["wiring", "--format", "mermaid"]).out;
    assert!(
        mermaid.starts_with("flowchart LR\n")
            && mermaid.contains(r#"["IStore#60;Pallet#62;"]"#)
            && mermaid.lines().last().unwrap().starts_with("%% "),
        "{mermaid}"
    );
    let dot = depot.run(&["wiring", "--format", "dot"]).out;
    assert!(
        dot.starts_with("digraph wiring {")
            && dot.contains(r#"[label="IStore<Pallet>"]"#)
            && dot.contains("}\n// index"),
        "{dot}"
    );
}
