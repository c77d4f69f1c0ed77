//! What the two platforms' protocols share: the connection to a test process, and who hears its results.

use std::io;

use fuse_engine::source::shorten;
use serde_json::Value;
use tokio::io::{AsyncReadExt, BufReader};
use tokio::net::TcpStream;

use super::results::{Report, Reported, TestResult};

const MAX_MESSAGE_BYTES: u64 = 256 << 20;
const MOST_RESULTS: usize = 2_000_000;
const MOST_ERRORS: usize = 50;
const MAX_ERROR_BYTES: usize = 2_000;

pub struct Connection {
    pub stream: BufReader<TcpStream>,
}

impl Connection {
    pub fn new(stream: TcpStream) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        Ok(Self { stream: BufReader::new(stream) })
    }

    pub async fn read_json(&mut self, length: u64) -> io::Result<Value> {
        if length > MAX_MESSAGE_BYTES {
            return Err(io::Error::other(format!("a test printed over {} MiB", MAX_MESSAGE_BYTES >> 20)));
        }
        let mut body = vec![0; length as usize];
        self.stream.read_exact(&mut body).await?;
        Ok(serde_json::from_slice(&body).or_else(|_| serde_json::from_str(&without_lone_surrogates(&body)))?)
    }
}

/// A test's arguments or message may hold half a character, which .NET escapes and Rust refuses.
fn without_lone_surrogates(json: &[u8]) -> String {
    String::from_utf8_lossy(json).replace("\\ud", "\\u0").replace("\\uD", "\\u0")
}

pub struct Listener<'a> {
    pub report: Report,
    /// Gives a text the workspace's own paths.
    pub unmirrored: &'a (dyn Fn(&str) -> String + Sync),
    pub on_failure: &'a (dyn Fn(&TestResult) + Sync),
}

impl Listener<'_> {
    pub fn result(&mut self, reported: Reported) {
        let [message, stack_trace] = &[reported.message, reported.stack_trace].map(self.unmirrored);
        let result = TestResult::from(Reported { message, stack_trace, ..reported });
        if result.outcome.is_failure() {
            (self.on_failure)(&result);
        }
        if self.report.results.len() < MOST_RESULTS {
            self.report.results.push(result);
        } else {
            self.report.abort = Some(format!("it has over {MOST_RESULTS} results"));
        }
    }

    pub fn error(&mut self, message: &str) {
        if self.report.errors.len() < MOST_ERRORS {
            self.report.errors.push((self.unmirrored)(&shorten(message, MAX_ERROR_BYTES)));
        }
    }
}
