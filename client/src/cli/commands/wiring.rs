//! `fusectl wiring`.

use clap::Args;
use fuse_proto::{self as proto, Drawing, Failure};

use super::shared::Folder;
use super::{Ask, Question};
use crate::cli::examples::examples;
use crate::cli::words::words;

#[derive(Args)]
#[command(after_help = examples!("fusectl wiring", "fusectl wiring --format mermaid"))]
pub struct Wiring {
    #[command(flatten)]
    folder: Folder,
    /// As a list or as a diagram [default: text]
    #[arg(long, value_parser = words::<Drawing>())]
    format: Option<Drawing>,
    /// The most rows to print; 0 prints all
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
}

impl Ask for Wiring {
    fn question(self) -> Result<Question, Failure> {
        let request =
            proto::WiringRequest { caller: None, format: self.format.unwrap_or_default().into(), limit: self.limit };
        Ok(Question::new(self.folder.path, request))
    }
}
