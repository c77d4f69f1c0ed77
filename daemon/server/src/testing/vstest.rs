//! Speaks to VSTest's `testhost` as `vstest.console` does: JSON, each message behind its length.

use std::io;

use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::conversation::{Connection, Listener};
use super::launch::Launch;
use super::results::{Reported, TestOutcome};

/// The newest that we speak. The host answers with the one that both do.
const PROTOCOL: u64 = 7;
const ERROR_LEVEL: u64 = 2;

pub async fn run(
    host: &mut Connection,
    launch: &Launch,
    filter: Option<String>,
    listener: &mut Listener<'_>,
) -> io::Result<()> {
    send(host, json!({"MessageType": "ProtocolVersion", "Payload": PROTOCOL})).await?;
    let version =
        receive(host).await?["Payload"].as_u64().ok_or_else(|| io::Error::other("it speaks another protocol"))?;
    let message = |kind: &str, payload: Value| json!({"Version": version, "MessageType": kind, "Payload": payload});
    send(host, message("TestExecution.Initialize", json!(launch.adapters))).await?;
    let filters: Vec<_> = launch.filters.iter().chain(&filter).map(|filter| format!("({filter})")).collect();
    let context = json!({
        "FrequencyOfRunStatsChangeEvent": 50,
        "RunStatsChangeEventTimeout": "00:00:00.1",
        "TestCaseFilter": Some(filters.join("&")).filter(|filter| !filter.is_empty()),
    });
    let criteria = json!({
        "AdapterSourceMap": {"_none_": [launch.assembly]},
        "RunSettings": launch.run_settings,
        "TestExecutionContext": context,
    });
    send(host, message("TestExecution.StartWithSources", criteria)).await?;
    loop {
        let received = receive(host).await?;
        let payload = &received["Payload"];
        match received["MessageType"].as_str().unwrap_or_default() {
            "TestExecution.StatsChange" => note_changes(payload, listener),
            "TestSession.Message" if payload["MessageLevel"] == ERROR_LEVEL => {
                listener.error(text(&payload["Message"]))
            }
            "TestExecution.Completed" => {
                note_changes(&payload["LastRunTests"], listener);
                let end = &payload["TestRunCompleteArgs"];
                if end["IsAborted"] == true || end["IsCanceled"] == true || !end["Error"].is_null() {
                    return Err(io::Error::other(text(&end["Error"]["Message"]).to_owned()));
                }
                return send(host, message("TestSession.Terminate", Value::Null)).await;
            }
            _ => {}
        }
    }
}

fn note_changes(changes: &Value, listener: &mut Listener) {
    let list = |name: &str| changes[name].as_array().into_iter().flatten();
    for result in list("NewTestResults") {
        let test = &result["TestCase"];
        let (class, method) = class_and_method(text(&test["FullyQualifiedName"]), text(&test["DisplayName"]));
        listener.result(Reported {
            class,
            method,
            display_name: result["DisplayName"].as_str().unwrap_or(text(&test["DisplayName"])),
            outcome: match result["Outcome"].as_u64() {
                Some(1) => TestOutcome::Passed,
                Some(0 | 3) => TestOutcome::Skipped,
                _ => TestOutcome::Failed,
            },
            message: text(&result["ErrorMessage"]),
            stack_trace: text(&result["ErrorStackTrace"]),
        });
    }
    listener.report.running = list("ActiveTests").map(|test| text(&test["FullyQualifiedName"]).to_owned()).collect();
}

/// NUnit puts arguments, which may hold dots, behind the class and behind the method.
pub fn class_and_method<'a>(name: &'a str, display_name: &str) -> (&'a str, &'a str) {
    let before_display_name = name.strip_suffix(display_name).and_then(|start| start.strip_suffix('.'));
    let without_arguments = name.split('(').next().unwrap_or(name);
    let class = before_display_name.or_else(|| Some(without_arguments.rsplit_once('.')?.0));
    class.map_or((name, ""), |class| (class, &name[class.len() + 1..]))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The length is in groups of seven bits, lowest first.
async fn send(host: &mut Connection, message: Value) -> io::Result<()> {
    let body = message.to_string();
    let length = postcard::to_stdvec(&body.len()).map_err(io::Error::other)?;
    host.stream.write_all(&[&length, body.as_bytes()].concat()).await
}

async fn receive(host: &mut Connection) -> io::Result<Value> {
    let mut length = 0;
    for shift in (0..35).step_by(7) {
        let byte = host.stream.read_u8().await?;
        length |= u64::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            break;
        }
    }
    host.read_json(length).await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dot_in_an_argument_does_not_end_the_class() {
        assert_eq!(class_and_method("N.A.Adds", "N.A.Adds(a: 1.5)"), ("N.A", "Adds"));
        assert_eq!(class_and_method("N.A.Adds(1.5)", "Adds(1.5)"), ("N.A", "Adds(1.5)"));
        assert_eq!(class_and_method("N.A(\"x.y\").Adds", "Adds"), ("N.A(\"x.y\")", "Adds"));
        assert_eq!(class_and_method("N.A.is 1.5", "is 1.5"), ("N.A", "is 1.5"));
    }
}
