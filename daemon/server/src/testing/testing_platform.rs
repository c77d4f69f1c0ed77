//! Speaks to an application of Microsoft.Testing.Platform in its server mode: JSON-RPC, framed as for a language server.

use std::io;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt};

use super::conversation::{Connection, Listener};
use super::results::{Reported, TestOutcome};
use super::vstest;

const MAX_HEADER_BYTES: u64 = 1_000;
/// A process has one run, so any will do.
const RUN_ID: &str = "00000000-0000-0000-0000-000000000001";

/// `filter` is one of the platform's own, of a tree of tests.
pub async fn run(host: &mut Connection, filter: Option<String>, listener: &mut Listener<'_>) -> io::Result<()> {
    let greeting = json!({
        "processId": std::process::id(),
        "clientInfo": {"name": "fuse", "version": "1.0.0"},
        "capabilities": {"testing": {"debuggerProvider": false}},
    });
    call(host, (1, "initialize"), greeting, listener).await?;
    let mut request = json!({"runId": RUN_ID});
    filter.into_iter().for_each(|filter| request["filter"] = filter.into());
    call(host, (2, "testing/runTests"), request, listener).await?;
    send(host, json!({"jsonrpc": "2.0", "method": "exit", "params": {}})).await
}

async fn call(
    host: &mut Connection,
    (id, method): (u32, &str),
    params: Value,
    listener: &mut Listener<'_>,
) -> io::Result<()> {
    send(host, json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})).await?;
    loop {
        let received = receive(host).await?;
        let params = &received["params"];
        match text(&received["method"]) {
            "testing/testUpdates/tests" => {
                params["changes"].as_array().into_iter().flatten().for_each(|change| note(&change["node"], listener));
            }
            "client/log" if matches!(text(&params["level"]), "Error" | "Critical") => {
                listener.error(text(&params["message"]))
            }
            "" if received["id"] == id && received["error"].is_null() => return Ok(()),
            "" if received["id"] == id => return Err(io::Error::other(text(&received["error"]["message"]).to_owned())),
            _ => {}
        }
    }
}

fn note(node: &Value, listener: &mut Listener) {
    let display_name = text(&node["display-name"]);
    let (class, method) = class_and_method(node);
    let name = format!("{class}.{method}");
    let running = &mut listener.report.running;
    let outcome = match text(&node["execution-state"]) {
        "" | "discovered" => return,
        "in-progress" => return running.push(name),
        "passed" => TestOutcome::Passed,
        "skipped" => TestOutcome::Skipped,
        _ => TestOutcome::Failed,
    };
    if let Some(position) = running.iter().position(|known| *known == name) {
        running.remove(position);
    }
    if node["retry.is-superseded"] != true && (node["node-type"] != "group" || outcome.is_failure()) {
        let message = text(&node["error.message"]);
        let stack_trace = text(&node["error.stacktrace"]);
        listener.result(Reported { class: &class, method, display_name, outcome, message, stack_trace });
    }
}

fn class_and_method(node: &Value) -> (String, &str) {
    let class = without_arity(text(&node["location.type"]));
    let method = text(&node["location.method"]).split(['(', '`']).next().unwrap_or_default();
    match (text(&node["location.namespace"]), &node["vstest.TestCase.FullyQualifiedName"]) {
        // Before version 6.3, NUnit's adapter gives only this.
        (_, Value::String(name)) if method.is_empty() => {
            let (class, method) = vstest::class_and_method(name, text(&node["display-name"]));
            (class.to_owned(), method)
        }
        (namespace, _) if namespace.is_empty() || class.starts_with(&format!("{namespace}.")) => (class, method),
        (namespace, _) => (format!("{namespace}.{class}"), method),
    }
}

/// ``N.Outer`1+Inner`` is `N.Outer+Inner`.
fn without_arity(class: &str) -> String {
    let parts = class.split(['[', '<']).next().unwrap_or(class).split('+');
    parts.map(|part| part.split('`').next().unwrap_or(part)).collect::<Vec<_>>().join("+")
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

async fn send(host: &mut Connection, message: Value) -> io::Result<()> {
    let body = message.to_string();
    let frame = format!("Content-Length: {}\r\nContent-Type: application/testingplatform\r\n\r\n{body}", body.len());
    host.stream.write_all(frame.as_bytes()).await
}

async fn receive(host: &mut Connection) -> io::Result<Value> {
    let mut length = 0;
    loop {
        let mut header = String::new();
        if (&mut host.stream).take(MAX_HEADER_BYTES).read_line(&mut header).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        match header.trim().split_once(':') {
            None => return host.read_json(length).await,
            Some(("Content-Length", value)) => length = value.trim().parse().map_err(io::Error::other)?,
            Some(_) => {}
        }
    }
}
