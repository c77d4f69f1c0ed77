//! The arguments that several commands have.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::Args;
use fuse_proto::{self as proto, Failure, Format, MAX_REQUEST_BYTES};

use crate::cli::words::words;

#[derive(Args)]
pub struct Folder {
    /// A folder of the workspace; one below the root narrows the answer [default: the current folder]
    pub path: Option<String>,
}

#[derive(Args)]
pub struct Presentation {
    /// The answer's budget in o200k_base tokens, which it then fills [default: no limit]
    #[arg(long, value_name = "N")]
    max_tokens: Option<u32>,
    /// How the answer is laid out [default: xml]
    #[arg(long, value_parser = words::<Format>())]
    format: Option<Format>,
    /// List the entries and their costs without their source
    #[arg(long)]
    plan_only: bool,
    /// Leave out what was already sent under this id
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Send it again all the same
    #[arg(long)]
    resend: bool,
}

impl From<Presentation> for proto::Presentation {
    fn from(given: Presentation) -> Self {
        Self {
            max_tokens: given.max_tokens,
            format: given.format.unwrap_or_default().into(),
            plan_only: given.plan_only,
            session: given.session.unwrap_or_default(),
            resend: given.resend,
        }
    }
}

#[derive(Args)]
pub struct Content {
    /// The file to replace or create
    #[arg(long, requires = "content_file")]
    pub file: Option<String>,
    /// The file that holds its new content, or - for standard input
    #[arg(long, value_name = "FILE", requires = "file")]
    content_file: Option<PathBuf>,
}

impl Content {
    pub fn read(self) -> Result<Option<proto::FileContent>, Failure> {
        let Some((file, source)) = self.file.zip(self.content_file) else { return Ok(None) };
        Ok(Some(proto::FileContent { file, content: read(&source)? }))
    }
}

/// Reads a file, or standard input for `-`.
pub fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    let read_from = |source: &mut dyn Read| {
        let mut content = Vec::new();
        source.take(MAX_REQUEST_BYTES as u64 + 1).read_to_end(&mut content).map(|_| content)
    };
    let content = if path == Path::new("-") {
        read_from(&mut io::stdin())
    } else {
        File::open(path).and_then(|mut file| read_from(&mut file))
    };
    let content =
        content.map_err(|error| Failure::validation(format!("{} cannot be read: {error}", path.display())))?;
    if content.len() > MAX_REQUEST_BYTES {
        return Err(Failure::limit_exceeded(format!("a request may hold {} MiB", MAX_REQUEST_BYTES >> 20)));
    }
    Ok(content)
}
