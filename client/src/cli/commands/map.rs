//! `fusectl map`.

use clap::Args;
use fuse_proto::{self as proto, Detail, Failure};

use super::shared::Folder;
use super::{Ask, Question};
use crate::cli::examples::examples;
use crate::cli::words::words;

#[derive(Args)]
#[command(after_help = examples!("fusectl map --detail routes"))]
pub struct Map {
    #[command(flatten)]
    folder: Folder,
    /// What to list [default: all]
    #[arg(long, value_parser = words::<Detail>())]
    detail: Option<Detail>,
    /// The most rows to print [default: 200, within 8 kB]
    #[arg(long, value_name = "N")]
    max_rows: Option<u32>,
}

impl Ask for Map {
    fn question(self) -> Result<Question, Failure> {
        let request =
            proto::MapRequest { caller: None, detail: self.detail.unwrap_or_default().into(), max_rows: self.max_rows };
        Ok(Question::new(self.folder.path, request))
    }
}
