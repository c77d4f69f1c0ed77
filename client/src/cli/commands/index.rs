//! `fusectl index`.

use clap::Args;
use fuse_proto::{self as proto, Failure};

use super::shared::Folder;
use super::{Ask, Question};
use crate::cli::examples::examples;

#[derive(Args)]
#[command(after_help = examples!("fusectl index", "fusectl index --syntax-only ../shop"))]
pub struct Index {
    #[command(flatten)]
    folder: Folder,
    /// Parse every file and load every project again
    #[arg(long)]
    force: bool,
    /// Do not wait for the compiler
    #[arg(long)]
    syntax_only: bool,
}

impl Ask for Index {
    fn question(self) -> Result<Question, Failure> {
        let request = proto::IndexRequest { caller: None, force: self.force, syntax_only: self.syntax_only };
        Ok(Question::new(self.folder.path, request))
    }
}
