//! `fusectl apply`.

use clap::Args;
use fuse_proto::{self as proto, Failure};

use super::shared::{Content, Folder};
use super::{Ask, Question};
use crate::cli::examples::examples;

#[derive(Args)]
#[command(after_help = examples!("fusectl apply --edit-id 7979be1683", "fusectl apply --edit-id 7979be1683 --write"))]
pub struct Apply {
    #[command(flatten)]
    folder: Folder,
    /// As check or refactor gave it
    #[arg(long, value_name = "ID", conflicts_with = "file", required_unless_present = "file")]
    edit_id: Option<String>,
    #[command(flatten)]
    content: Content,
    /// Refuse unless the file's SHA-256 is this
    #[arg(long, value_name = "HASH")]
    expected_hash: Option<String>,
    /// Write the files
    #[arg(long)]
    write: bool,
}

impl Ask for Apply {
    fn question(self) -> Result<Question, Failure> {
        let request = proto::ApplyRequest {
            caller: None,
            edit_id: self.edit_id.unwrap_or_default(),
            file: self.content.read()?,
            expected_hash: self.expected_hash.unwrap_or_default(),
            write: self.write,
        };
        Ok(Question::new(self.folder.path, request))
    }
}
