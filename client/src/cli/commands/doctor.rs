//! `fusectl doctor`.

use clap::Args;
use fuse_proto::{self as proto, Failure};

use super::shared::Folder;
use super::{Ask, Question};
use crate::cli::examples::examples;

#[derive(Args)]
#[command(after_help = examples!("fusectl doctor", "fusectl doctor --refresh"))]
pub struct Doctor {
    #[command(flatten)]
    folder: Folder,
    /// Look for SDKs and load every project again
    #[arg(long)]
    refresh: bool,
}

impl Ask for Doctor {
    fn question(self) -> Result<Question, Failure> {
        let request = proto::DoctorRequest { caller: None, refresh: self.refresh };
        Ok(Question::new(self.folder.path, request))
    }
}
