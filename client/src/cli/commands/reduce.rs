//! `fusectl reduce`.

use std::path::Path;

use clap::Args;
use fuse_proto::{self as proto, Failure, Level};

use super::shared::read;
use super::{Ask, Question};
use crate::cli::examples::examples;
use crate::cli::words::words;

#[derive(Args)]
#[command(after_help = examples!("fusectl reduce --level skeleton --files Order.cs OrderService.cs"))]
pub struct Reduce {
    /// The files; - for standard input
    #[arg(long, num_args = 1.., required = true, value_name = "FILE")]
    files: Vec<String>,
    /// The type of standard input [default: .cs]
    #[arg(long)]
    extension: Option<String>,
    /// How much to leave out [default: standard]
    #[arg(long, value_parser = words::<Level>())]
    level: Option<Level>,
    /// Over this, the largest files step down a level
    #[arg(long, value_name = "N")]
    max_tokens: Option<u32>,
}

impl Ask for Reduce {
    fn question(self) -> Result<Question, Failure> {
        let (piped, files): (Vec<_>, Vec<_>) = self.files.into_iter().partition(|file| file == "-");
        let request = proto::ReduceRequest {
            caller: None,
            files,
            content: piped.first().map(|dash| read(Path::new(dash))).transpose()?,
            extension: self.extension.unwrap_or_default(),
            level: self.level.unwrap_or_default().into(),
            max_tokens: self.max_tokens,
        };
        Ok(Question::new(None, request))
    }
}
