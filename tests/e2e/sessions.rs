//! A session is never sent the same thing twice.

use std::fs;

use expect_test::expect;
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
    expect![[r#"
        <context tokens="210" index="ready, syntax, 34 files">
        <omitted>
        src/Shop.Application/Orders/OrderService.cs
        src/Shop.Application/Orders/IOrderService.cs
        src/Shop.Application/Notifications/IOrderNotifier.cs
        src/Shop.Application/Payments/IPaymentGateway.cs
        src/Shop.Domain/ICatalog.cs
        src/Shop.Domain/IOrderRepository.cs
        src/Shop.Domain/Order.cs
        src/Shop.Application/ApplicationServices.cs
        sent before in this session; resend=true sends them again
        </omitted>
        <related>
        src/Shop.Infrastructure/Notifications/Notifiers.cs:7 runs ReceiptNotifier
        src/Shop.Infrastructure/Payments/CardPaymentGateway.cs:7 runs CardPaymentGateway
        src/Shop.Infrastructure/Payments/InvoicePaymentGateway.cs:7 runs InvoicePaymentGateway
        src/Shop.Infrastructure/Storage/SeededCatalog.cs:5 runs SeededCatalog
        src/Shop.Infrastructure/Storage/InMemoryOrderRepository.cs:6 runs InMemoryOrderRepository
        </related>
        </context>
    "#]]
    .assert_eq(&again);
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
    let mut mcp = Mcp::start(&shop, &[]);
    let daemon = shop.json(&["daemon", "start"])["pid"].as_u64().unwrap();
    let mut is_sent =
        || mcp.call("fuse_context", json!({"seeds": ["Money"], "sessionId": "s"})).unwrap().contains("<file");
    assert!(is_sent());
    kill(daemon);
    assert!(!is_sent());
}

#[test]
fn a_store_from_a_newer_fuse_is_left_alone() {
    let shop = Sandbox::new().with_fixture("shop");
    let is_remembered = || sent(&shop.json(&["context", "--seed", "Money", "--session", "s"])).is_empty();
    let restart_with = |format: &str| {
        shop.run(&["daemon", "stop"]);
        fs::write(shop.home.join("sessions/format"), format).unwrap();
        shop.json(&["doctor"])["notes"].to_string()
    };
    assert!(!is_remembered());
    assert!(restart_with("99").contains("from a newer Fuse") && !is_remembered() && is_remembered());
    assert!(restart_with("2") == "[]" && is_remembered());
}

#[test]
fn a_damaged_record_costs_no_other_and_is_reported() {
    let shop = Sandbox::new().with_fixture("shop");
    for session in ["first", "second", "third"] {
        shop.json(&["context", "--seed", "Money", "--session", session]);
    }
    shop.run(&["daemon", "stop"]);
    let first_in = |folder| fs::read_dir(folder).unwrap().next().unwrap().unwrap().path();
    let record = first_in(first_in(shop.home.join("sessions/sent")));
    fs::write(&record, &fs::read(&record).unwrap()[..40]).unwrap();
    assert!(shop.json(&["doctor"])["notes"].to_string().contains("set aside"));
    assert_eq!(column(&shop.json(&["session", "list"])["sessions"], "id").len(), 2);
}
