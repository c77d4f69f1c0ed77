//! `fusectl review`.

use clap::Args;
use fuse_proto::{self as proto, Failure};

use super::shared::{Folder, Presentation};
use super::{Ask, Question};
use crate::cli::examples::examples;

#[derive(Args)]
#[command(after_help = examples!(
    "fusectl review --changed-since main",
    "fusectl review --changed-since main --handoff",
))]
pub struct Review {
    #[command(flatten)]
    folder: Folder,
    /// Compare with the merge base of HEAD and this [default: HEAD]
    #[arg(long, value_name = "REF")]
    changed_since: Option<String>,
    /// Name the unchanged tests that the change touches
    #[arg(long, default_value = "true", default_missing_value = "true", num_args = 0..=1, require_equals = true, action = clap::ArgAction::Set)]
    include_tests: bool,
    /// Past this, only list the files; 0 for no limit [default: 150]
    #[arg(long, value_name = "N")]
    max_changed_files: Option<u32>,
    #[command(flatten)]
    presentation: Presentation,
    /// Print the body of a pull request instead; refused while the gate is red
    #[arg(long)]
    handoff: bool,
    /// The session whose gate that is [default: default]
    #[arg(long, value_name = "ID")]
    check_session: Option<String>,
    /// With --json, add the signals that ranked the related files
    #[arg(long)]
    explain: bool,
}

impl Ask for Review {
    fn question(self) -> Result<Question, Failure> {
        let request = proto::ReviewRequest {
            caller: None,
            changed_since: self.changed_since.unwrap_or_default(),
            skip_tests: !self.include_tests,
            max_changed_files: self.max_changed_files,
            handoff: self.handoff,
            check_session: self.check_session.unwrap_or_default(),
            explain: self.explain,
            presentation: Some(self.presentation.into()),
        };
        Ok(Question::new(self.folder.path, request))
    }
}
