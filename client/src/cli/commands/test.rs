//! `fusectl test`.

use std::path::PathBuf;

use clap::Args;
use fuse_proto::{self as proto, Failure};

use super::shared::read;
use super::{Ask, Question};
use crate::cli::examples::examples;
use crate::edits::candidates_from_json;

#[derive(Args)]
#[command(after_help = examples!(
    "fusectl test",
    "fusectl test Order.MarkPaid --select-only",
    "fusectl test --changed-since main",
    "fusectl test --all --framework net10.0",
))]
pub struct Test {
    /// Tests, classes of tests, or a type or member whose tests to run [default: everything that changed]
    #[arg(value_name = "SYMBOL", conflicts_with_all = ["changed_since", "all"])]
    symbols: Vec<String>,
    /// Run every test
    #[arg(long)]
    all: bool,
    /// Test a checked edit, without writing it
    #[arg(long, value_name = "ID", conflicts_with = "changed_since")]
    edit_id: Option<String>,
    /// Only this target framework [default: each that can run here]
    #[arg(long, short, value_name = "TFM")]
    framework: Option<String>,
    /// Compare with the merge base of HEAD and this [default: HEAD]
    #[arg(long, value_name = "REF")]
    changed_since: Option<String>,
    /// List the tests, and run none
    #[arg(long)]
    select_only: bool,
    /// The most rows to print; 0 prints all [default: 20, or all with --json]
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
    /// A folder of the workspace
    #[arg(long)]
    path: Option<String>,
    /// A JSON array of {id, file, content} or {id, edits}; - for standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["symbols", "all", "edit_id", "changed_since", "select_only"])]
    candidates: Option<PathBuf>,
    /// Run the tests of each candidate too; the winner is the one that passes
    #[arg(long, requires = "candidates")]
    run_tests: bool,
    /// The most candidates to accept [default: 4]
    #[arg(long, value_name = "N")]
    max_candidates: Option<u32>,
}

impl Ask for Test {
    fn question(self) -> Result<Question, Failure> {
        if let Some(file) = self.candidates {
            let request = proto::CandidatesRequest {
                caller: None,
                candidates: candidates_from_json(&read(&file)?)?,
                max_candidates: self.max_candidates,
                run_tests: self.run_tests,
                framework: self.framework.unwrap_or_default(),
            };
            return Ok(Question::new(self.path, request));
        }
        let request = proto::TestRequest {
            caller: None,
            symbols: self.symbols,
            all: self.all,
            edit_id: self.edit_id.unwrap_or_default(),
            framework: self.framework.unwrap_or_default(),
            changed_since: self.changed_since.unwrap_or_default(),
            select_only: self.select_only,
            limit: self.limit,
        };
        Ok(Question::new(self.path, request))
    }
}
