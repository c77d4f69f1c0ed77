//! `fusectl session`.

use clap::Subcommand;
use fuse_proto::{self as proto, Failure};

use super::shared::Folder;
use super::{Ask, Question};
use crate::cli::examples::examples;

#[derive(Subcommand)]
pub enum Session {
    /// Show each session, and how much it has been sent
    #[command(after_help = examples!("fusectl session list"))]
    List(Folder),
    /// Forget what a session was sent, and its baseline
    #[command(after_help = examples!("fusectl session reset default"))]
    Reset {
        /// The session [default: all of the workspace's]
        #[arg(conflicts_with = "session")]
        id: Option<String>,
        /// The same as ID
        #[arg(long, value_name = "ID")]
        session: Option<String>,
        /// A folder of the workspace
        #[arg(long)]
        path: Option<String>,
    },
}

impl Ask for Session {
    fn question(self) -> Result<Question, Failure> {
        Ok(match self {
            Self::List(folder) => Question::new(folder.path, proto::SessionsRequest::default()),
            Self::Reset { id, session, path } => {
                let session = id.or(session).unwrap_or_default();
                Question::new(path, proto::SessionsRequest { caller: None, session, reset: true })
            }
        })
    }
}
