//! `fusectl gate`.

use clap::Args;
use fuse_proto::{self as proto, Failure};

use super::shared::Folder;
use super::{Ask, Question};
use crate::cli::examples::examples;

#[derive(Args)]
#[command(after_help = examples!("fusectl gate"))]
pub struct Gate {
    #[command(flatten)]
    folder: Folder,
    /// Without a baseline, the last commit stands in [default: default]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

impl Ask for Gate {
    fn question(self) -> Result<Question, Failure> {
        let request =
            proto::DeltaRequest { session: self.session.unwrap_or_default(), gate: true, ..Default::default() };
        Ok(Question::new(self.folder.path, request))
    }
}
