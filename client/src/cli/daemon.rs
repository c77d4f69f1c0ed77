//! `fusectl daemon`.

use std::{fs, io};

use fuse_proto::{Answer, Caller, DaemonStatusRequest, Failure, Outcome};
use serde_json::json;

use super::arguments::Daemon;
use super::output;
use crate::Client;

pub async fn run(command: Daemon, client: &Client, caller: Caller) -> Result<Answer, Failure> {
    let as_json = caller.json;
    let answer = |text, json: serde_json::Value, outcome| output::answer(as_json, text, &json, outcome);
    match command {
        Daemon::Status if client.identify().await?.is_none() => {
            let json = json!({"running": false, "pid": null, "version": null, "workspaces": [], "memoryBytes": 0});
            answer("fused is not running".to_owned(), json, Outcome::Abstained)
        }
        Daemon::Start | Daemon::Status => client.ask(caller, DaemonStatusRequest::default().into(), drop).await,
        Daemon::Stop => {
            let pid = client.stop().await?.map(|daemon| daemon.pid);
            let text =
                pid.map_or_else(|| "fused is not running".to_owned(), |pid| format!("stopped fused (pid {pid})"));
            answer(text, json!({"stopped": pid.is_some(), "pid": pid}), Outcome::Answered)
        }
        Daemon::Logs => {
            let file = client.home().log_file();
            let log = match fs::read(&file) {
                Ok(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
                Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
                Err(error) => return Err(Failure::internal(format!("{} cannot be read: {error}", file.display()))),
            };
            let json = json!({"path": file.to_string_lossy(), "lines": log.lines().collect::<Vec<_>>()});
            answer(log, json, Outcome::Answered)
        }
    }
}
