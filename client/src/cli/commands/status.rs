//! `fusectl status`.

use clap::Args;
use fuse_proto::{self as proto, Failure};

use super::shared::Folder;
use super::{Ask, Question};
use crate::cli::examples::examples;

#[derive(Args)]
#[command(after_help = examples!("fusectl status --json"))]
pub struct Status {
    #[command(flatten)]
    folder: Folder,
}

impl Ask for Status {
    fn question(self) -> Result<Question, Failure> {
        let request = proto::StatusRequest { caller: None };
        Ok(Question::new(self.folder.path, request))
    }
}
