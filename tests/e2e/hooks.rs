//! `fusectl mcp hook`, with the events that Claude Code sends.

use expect_test::expect;
use serde_json::{Value, json};

use crate::support::{LIBRARY, Sandbox};

/// What the hook prints; null for nothing.
fn send(sandbox: &Sandbox, name: &str, mut event: Value) -> Value {
    event["hook_event_name"] = name.into();
    event["session_id"] = "7f3c".into();
    event["cwd"] = sandbox.root.to_str().into();
    let run = sandbox.run_with_input(&["mcp", "hook"], event.to_string().as_bytes());
    assert_eq!((run.status, &*run.err), (0, ""), "{name}");
    if run.out.is_empty() { Value::Null } else { run.json() }
}

fn edit(sandbox: &Sandbox, path: &str, content: &str) -> Value {
    let event = json!({"tool_name": "Write", "tool_input": {"file_path": sandbox.root.join(path), "content": content}});
    assert_eq!(send(sandbox, "PreToolUse", event.clone()), Value::Null);
    sandbox.write(path, content);
    send(sandbox, "PostToolUse", event)
}

fn stop(sandbox: &Sandbox, was_held: bool) -> Value {
    send(sandbox, "Stop", json!({"stop_hook_active": was_held}))
}

#[test]
fn each_edit_shows_what_it_broke_and_a_red_gate_holds_the_stop_once() {
    let sandbox = Sandbox::new().with_compiler().with_user().with_files(&[("A.csproj", LIBRARY)]);
    sandbox.commit();
    sandbox.write("Theirs.cs", "class Theirs { int Get() => \"the user's own slip\"; }");
    assert_eq!(send(&sandbox, "SessionStart", json!({"source": "startup"})), Value::Null);
    assert_eq!(stop(&sandbox, false), Value::Null);

    let reply = &edit(&sandbox, "New/A.cs", "class A { void Run() => Missing(); }")["hookSpecificOutput"];
    let context = reply["additionalContext"].as_str().unwrap();
    assert_eq!(reply["hookEventName"], "PostToolUse");
    expect![[r#"
        Fuse: this edit introduced 1 new compiler error:
        New/A.cs:1:25 CS0103: The name 'Missing' does not exist in the current context"#]]
    .assert_eq(context);
    assert_eq!(edit(&sandbox, "B.cs", "class B { }"), Value::Null, "that error is not this edit's");

    let held = stop(&sandbox, false);
    assert_eq!(held["decision"], "block");
    expect![[r#"
        Fuse: the gate is red, with 1 new compiler error:
        New/A.cs:1:25 CS0103: The name 'Missing' does not exist in the current context
        Mend them, or tell the user why they remain."#]]
    .assert_eq(held["reason"].as_str().unwrap());
    assert_eq!(stop(&sandbox, true), Value::Null);
    assert_eq!(edit(&sandbox, "New/A.cs", "class A { }"), Value::Null);
    assert_eq!(stop(&sandbox, false), Value::Null);
}

#[test]
fn hooks_are_silent_without_a_compiler_and_reach_no_other_folder() {
    let sandbox = Sandbox::new().with_user().with_files(&[("A.csproj", LIBRARY)]);
    assert_eq!(edit(&sandbox, "README.md", "text"), Value::Null);
    assert_eq!(sandbox.run(&["daemon", "status"]).status, 3, "prose needs no daemon");
    assert_eq!(edit(&sandbox, "A.cs", "class A { broken"), Value::Null);
    assert_eq!(stop(&sandbox, false), Value::Null);
    std::fs::create_dir(sandbox.outside("other")).unwrap();
    assert_eq!(edit(&sandbox, "../other/B.cs", "class B { }"), Value::Null);
    assert_eq!(sandbox.json(&["daemon", "status"])["workspaces"].as_array().unwrap().len(), 1);

    let garbled = sandbox.run_with_input(&["mcp", "hook"], b"not JSON");
    assert!(garbled.status == 1 && garbled.err.contains("no event of Claude Code"), "2 would block the session");
}

#[test]
fn the_users_hooks_open_only_a_workspace_in_which_fuse_was_asked_for() {
    let sandbox = Sandbox::new().with_user().with_files(&[("A.csproj", LIBRARY)]);
    let install =
        |scope| sandbox.run(&["mcp", "install", "--client", "claude", "--with-hooks", "--scope", scope]).status;
    let is_opened = || {
        sandbox.run(&["daemon", "stop"]);
        send(&sandbox, "SessionStart", json!({}));
        sandbox.json(&["daemon", "status"])["workspaces"] != json!([])
    };
    assert!(install("user") == 0 && !is_opened());
    sandbox.run(&["status"]);
    assert!(is_opened());

    sandbox.run(&["daemon", "stop"]);
    std::fs::remove_dir_all(sandbox.home.join("sessions")).unwrap();
    assert!(!is_opened() && install("project") == 0 && is_opened());
}
