//! A session is never sent the same thing twice.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Mcp, ORDER_SERVICE, Sandbox, column, kill};

const ORDER: &str = "src/Shop.Domain/Order.cs";

fn sent(answer: &Value) -> Vec<String> {
    column(&answer["entries"], "path")
}

#[test]
fn only_what_changed_or_is_needed_in_more_detail_is_sent_again() {
    let shop = Sandbox::new().with_fixture("shop");
    let ask = |seed: &str, more: &[&str]| shop.json(&[&["context", "--seed", seed, "--session", "s"], more].concat());
    ask("OrderService", &["--plan-only"]);
    let first = ask("OrderService", &[]);
    assert!(sent(&first).contains(&ORDER.to_owned()) && first["omitted"] == json!([]));

    shop.run(&["daemon", "stop"]);
    let again =
        Mcp::start(&shop, &[]).call("fuse_context", json!({"seeds": ["OrderService"], "sessionId": "s"})).unwrap();
    assert!(!again.contains("<file") && again.contains(ORDER_SERVICE) && again.contains("resend=true"), "{again}");
    assert_eq!(ask("OrderService", &[])["omitted"], json!(sent(&first)));
    assert_eq!(sent(&ask("OrderService", &["--resend"])), sent(&first));

    assert_eq!(sent(&ask("Order.Add", &["--depth", "0"])), [ORDER], "only its signature was sent");
    assert!(sent(&ask("OrderService.CancelAsync", &["--depth", "0"])).is_empty(), "its whole file was");
    shop.write(ORDER_SERVICE, shop.edited(ORDER_SERVICE, "return true", "return !false"));
    assert_eq!(sent(&ask("OrderService", &[])), [ORDER_SERVICE]);

    shop.write("src/Shop.Domain/New.cs", "class New {}");
    assert_eq!(sent(&shop.json(&["review", "--session", "s"]))[..2], [ORDER_SERVICE, "src/Shop.Domain/New.cs"]);
    assert_eq!(ask("New", &[])["omitted"], json!(["src/Shop.Domain/New.cs"]));

    assert_eq!(column(&shop.json(&["session", "list"])["sessions"], "id"), ["s"]);
    shop.run(&["session", "reset", "s"]);
    kill(shop.daemon_pid());
    assert_eq!(sent(&ask("OrderService", &[])), sent(&first));
}

#[test]
fn a_live_editor_keeps_its_session_when_the_daemon_is_killed() {
    let shop = Sandbox::new().with_fixture("shop");
    let (mut mcp, daemon) = (Mcp::start(&shop, &[]), shop.json(&["daemon", "start"])["pid"].as_u64().unwrap());
    let mut is_sent =
        || mcp.call("fuse_context", json!({"seeds": ["Money"], "sessionId": "s"})).unwrap().contains("<file");
    assert!(is_sent());
    kill(daemon);
    assert!(!is_sent());
}

#[test]
fn a_store_that_cannot_be_read_is_set_aside_and_a_newer_one_is_left_alone() {
    let shop = Sandbox::new().with_fixture("shop");
    let is_remembered = || sent(&shop.json(&["context", "--seed", "Money", "--session", "s"])).is_empty();
    let restart_after = |file: &str, content: &[u8]| {
        shop.run(&["daemon", "stop"]);
        fs::write(shop.home.join("sessions").join(file), content).unwrap();
        shop.json(&["doctor"])["notes"].to_string()
    };
    assert!(!is_remembered());
    assert!(restart_after("format", b"99").contains("from a newer Fuse") && !is_remembered() && is_remembered());
    assert!(restart_after("format", b"1") == "[]" && is_remembered());
    assert!(restart_after("db", &[7; 5_000]).contains("set aside") && !is_remembered() && is_remembered());
}

#[test]
fn a_store_that_has_lost_only_its_last_write_is_reported() {
    let shop = Sandbox::new().with_fixture("shop");
    let store = shop.home.join("sessions/db");
    let [earlier, _] = ["first", "second"].map(|session| {
        shop.json(&["context", "--seed", "Money", "--session", session]);
        fs::read(&store).unwrap()
    });
    shop.run(&["daemon", "stop"]);
    fs::write(&store, earlier).unwrap();
    assert!(shop.json(&["doctor"])["notes"].to_string().contains("it has lost content"));
}

#[test]
fn a_kill_while_the_store_opens_loses_no_session() {
    let shop = Sandbox::new().with_fixture("shop");
    let is_remembered = || sent(&shop.json(&["context", "--seed", "Money", "--session", "s"])).is_empty();
    assert!(!is_remembered());
    // What sled leaves when it has created its next snapshot, or written a part of it.
    for unfinished in [&[][..], &[7; 40]] {
        shop.run(&["daemon", "stop"]);
        fs::write(shop.home.join("sessions/snap.00000000000FFFFF.generating"), unfinished).unwrap();
        assert!(is_remembered());
        assert_eq!(shop.json(&["doctor"])["notes"], json!([]));
    }
}
