//! A fixture's failed teardown, which NUnit and xUnit report in a log and as no test's result.

use std::sync::LazyLock;

use fuse_engine::source::{one_line, shorten};
use regex::Regex;

use super::{TestOutcome, TestResult};

const MAX_MESSAGE_BYTES: usize = 300;

pub fn failure_in(log: &str) -> Option<TestResult> {
    static FAILURE: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"TearDown failed for [a-z ]*(\S+)|Cleanup Failure \(([^)]+)\)").ok());
    let found = FAILURE.as_ref()?.captures(log)?;
    Some(TestResult {
        message: shorten(&one_line(&log[found.get(0)?.start()..]), MAX_MESSAGE_BYTES),
        ..TestResult::new(found.get(1).or(found.get(2))?.as_str(), TestOutcome::Failed)
    })
}
