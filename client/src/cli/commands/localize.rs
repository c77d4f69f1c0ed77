//! `fusectl localize`.

use clap::Args;
use fuse_proto::{self as proto, Failure};

use super::shared::Folder;
use super::{Ask, Question};
use crate::cli::examples::examples;

#[derive(Args)]
#[command(after_help = examples!("fusectl localize --task \"Cancelling an order does not notify the customer\""))]
pub struct Localize {
    #[command(flatten)]
    folder: Folder,
    /// A sentence, an issue's text or a stack trace
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    task: String,
    /// Give no best effort when the words do not tell
    #[arg(long)]
    strict: bool,
    /// The most files to rank [default: 10]
    #[arg(long, value_name = "N")]
    max_candidates: Option<u32>,
    /// Leave out a signal, to measure it; all leaves plain BM25
    #[arg(long, value_name = "SIGNAL")]
    without: Vec<String>,
    /// With --json, give each signal's value in place of the cost
    #[arg(long)]
    explain: bool,
}

impl Ask for Localize {
    fn question(self) -> Result<Question, Failure> {
        let request = proto::LocalizeRequest {
            caller: None,
            task: self.task,
            strict: self.strict,
            max_candidates: self.max_candidates,
            without: self.without,
            explain: self.explain,
        };
        Ok(Question::new(self.folder.path, request))
    }
}
