//! A bare MCP client over a real `fuse-mcp`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout};

use serde_json::{Value, json};

use super::Sandbox;

pub struct Mcp {
    pub child: Child,
    replies: BufReader<ChildStdout>,
    last_id: u64,
}

impl Mcp {
    pub fn start(sandbox: &Sandbox, arguments: &[&str]) -> Self {
        let mut child = sandbox.command(env!("CARGO_BIN_EXE_fuse-mcp")).args(arguments).spawn().unwrap();
        let mut mcp = Self { replies: BufReader::new(child.stdout.take().unwrap()), child, last_id: 0 };
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        assert_eq!(mcp.request("initialize", &hello)["result"]["serverInfo"]["name"], "fuse");
        mcp.write(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        mcp
    }

    pub fn send(&mut self, method: &str, params: &Value) {
        self.last_id += 1;
        self.write(&json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}));
    }

    pub fn request(&mut self, method: &str, params: &Value) -> Value {
        self.send(method, params);
        let mut messages =
            (&mut self.replies).lines().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        messages.find(|message| message["id"] == self.last_id).expect("the server ended")
    }

    /// A tool's text; an error if the tool marked it as one.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let reply = self.request("tools/call", &json!({"name": tool, "arguments": arguments}));
        let text = reply["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{reply}")).to_owned();
        if reply["result"]["isError"] == true { Err(text) } else { Ok(text) }
    }

    fn write(&mut self, message: &Value) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{message}").unwrap();
    }
}

impl Drop for Mcp {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
