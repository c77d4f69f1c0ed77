//! No answer holds a secret.

use serde_json::json;

use crate::support::{LIBRARY, Mcp, Sandbox};

#[test]
fn planted_secrets_of_every_kind_appear_in_no_answer() {
    // Drawn here, so that no scanner takes this file for a leak.
    let mut random = fastrand::Rng::with_seed(7);
    let mut draw = |length| (0..length).map(|_| random.alphanumeric()).collect::<String>();
    let shapes = [
        ("AKIA", draw(16).to_uppercase(), ""),
        ("AIza", draw(35), ""),
        ("ghp_", draw(36), ""),
        ("xoxb-1234-", draw(24), ""),
        ("sk_live_", draw(24), ""),
        ("eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.", draw(43), ""),
        ("AccountName=a;AccountKey=", draw(86), "=="),
        ("Server=db;Password=", "tr0ub4dor".to_owned(), ";"),
        ("", draw(40), ""),
        ("-----BEGIN PRIVATE KEY-----\\n", draw(64), "\\n-----END PRIVATE KEY-----"),
    ];
    let key_line = draw(64);
    let setting = "opensesame";
    let member = |(n, (before, secret, after)): (usize, &(&str, String, &str))| {
        format!(
            "    public const string K{n} = \"{before}{secret}{after}\";\n    [System.Obsolete(\"{before}{secret}{after}\")] public void M{n}(string key = \"{before}{secret}{after}\") {{ }}\n"
        )
    };
    let source = format!("public class Vault\n{{\n{}}}\n", shapes.iter().enumerate().map(member).collect::<String>());
    let sandbox = Sandbox::new().with_compiler().with_files(&[
        ("A/A.csproj", LIBRARY),
        ("A/Vault.cs", &source),
        ("A/appsettings.json", &format!(r#"{{"Mail": {{"Password": "{setting}"}}}}"#)),
        ("key.pem", &format!("-----BEGIN RSA PRIVATE KEY-----\n{key_line}\n-----END RSA PRIVATE KEY-----\n")),
    ]);
    let files = ["A/Vault.cs", "A/appsettings.json", "key.pem"];
    let calls: String = (0..8).map(|n| format!("vault.M{n}();")).collect();
    let mut mcp = Mcp::start(&sandbox, &[]);
    let mut answers: Vec<_> = [
        ("fuse_context", json!({"files": files})),
        ("fuse_context", json!({"seeds": "Vault", "maxTokens": 50, "format": "json"})),
        ("fuse_review", json!({})),
        ("fuse_review", json!({"handoff": true})),
        ("fuse_reduce", json!({"files": files, "level": "skeleton"})),
        ("fuse_find", json!({"query": "Vault", "kind": "signatures"})),
        ("fuse_find", json!({"query": "Mail:Password", "kind": "config"})),
        (
            "fuse_check",
            json!({"file": "A/Use.cs", "content": format!("class Use {{ void Run(Vault vault) {{ {calls} }} }}")}),
        ),
    ]
    .map(|(tool, arguments)| mcp.call(tool, arguments).unwrap())
    .into();
    let secrets: Vec<_> = shapes.iter().map(|(_, secret, _)| &**secret).chain([&*key_line, setting]).collect();
    answers.push(sandbox.run(&["--json", "find", "--kind", "text", "const string"]).out);
    assert!(answers[7].contains("CS0618") && answers[8].contains("[REDACTED:"), "{answers:#?}");
    for secret in &secrets {
        assert_eq!(sandbox.json(&["find", "--kind", "text", &secret[..6]])["matches"], json!([]), "{secret}");
    }
    for (answer, secret) in answers.iter().flat_map(|answer| secrets.iter().map(move |secret| (answer, secret))) {
        assert!(!answer.contains(&secret[2..]), "{secret} in {answer}");
    }
}

#[test]
fn an_edit_neither_confirms_a_guess_nor_writes_a_marker() {
    let settings = r#"{"Jwt": {"Key": "a plain phrase"}}"#;
    let spelled = "Secrets are shown as [REDACTED:kind].";
    let work = Sandbox::new().with_files(&[("settings.json", settings), ("notes.md", spelled)]);
    let check =
        |edits: serde_json::Value| work.run_with_input(&["check", "--edits", "-"], edits.to_string().as_bytes());
    let guess = |start: &str| {
        check(json!({"file": "settings.json", "oldText": format!("\": \"{start}"), "newText": ""}))
            .err
            .replace(start, "")
    };
    assert_eq!(guess("a pl"), guess("a xy"));

    let shown = settings.replace("a plain phrase", "[REDACTED:secret]");
    assert!(work.run(&["context", "--file", "settings.json"]).out.contains("[REDACTED:secret]"));
    let moved = json!([{"file": "settings.json", "delete": true}, {"file": "moved.json", "content": shown}]);
    assert!(check(moved).err.contains("moved.json:1 would get a redaction marker"));
    let copied =
        work.run_with_input(&["apply", "--write", "--file", "copy.json", "--content-file", "-"], shown.as_bytes());
    assert!(copied.err.contains("redaction marker") && !work.root.join("copy.json").exists());
    assert_eq!(check(json!([{"file": "notes.md", "delete": true}, {"file": "moved.md", "content": spelled}])).err, "");
}

#[test]
fn a_diff_hides_a_secret_whose_name_it_leaves_out_and_git_refuses_it() {
    let source = "class Vault {\n    public const string Password =\n        \"tr0ub4dor\";\n    void Open() { }\n}\n";
    let work = Sandbox::new().with_compiler().with_files(&[("A/A.csproj", LIBRARY), ("A/Vault.cs", source)]);
    let answer = work.json(&["refactor", "rename", "Open", "--new-name", "Unlock"]);
    let diff = answer["diff"].as_str().unwrap();
    assert!(diff.contains("[REDACTED:password]") && !diff.contains("tr0ub4dor"), "{diff}");
    std::fs::write(work.outside("diff"), diff).unwrap();
    assert!(!work.command("git").arg("apply").arg(work.outside("diff")).output().unwrap().status.success());
    let renamed = work.run(&["refactor", "rename", "Password", "--new-name", "Phrase"]).out;
    assert!(renamed.contains("Phrase =") && !renamed.contains("tr0ub4dor"), "{renamed}");
    let twice = "class Use { void Run(string s) { switch (s) { case Vault.Password: case Vault.Password: break; } } }";
    let quoted = work.check("A/Use.cs", twice).to_string();
    assert!(quoted.contains("CS0152") && !quoted.contains("tr0ub4dor"), "{quoted}");
    work.run(&["apply", "--write", "--edit-id", answer["editId"].as_str().unwrap()]);
    assert_eq!(work.read("A/Vault.cs"), source.replace("Open", "Unlock"));
}
