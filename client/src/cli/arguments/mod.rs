//! The command line of `fusectl`.

mod editing;
mod questions;
mod setup;

use std::path::PathBuf;

use clap::{Parser, Subcommand};
use clap_complete::Shell;
pub use editing::Content;
pub use questions::{Presentation, Query, Session, Subject};
pub use setup::{Clients, Daemon, Install, Mcp, Service, ServiceAction};

/// Find, resolve and check code in a .NET repository, through the resident Fuse daemon.
///
/// Exit status: 0 an answer, 1 a negative verdict, 2 a bad request, 3 abstained or could not answer.
#[derive(Parser)]
#[command(name = "fusectl", version)]
pub struct Arguments {
    /// Print the whole answer as one JSON object
    #[arg(long, global = true)]
    pub json: bool,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Ask(Box<Query>),
    /// Control the daemon
    #[command(subcommand)]
    Daemon(Daemon),
    /// Keep the daemon running under systemd or launchd
    Service(Service),
    /// Connect editors and agents through the Model Context Protocol
    #[command(subcommand)]
    Mcp(Mcp),
    /// Print a script that completes fusectl's commands in a shell
    Completions {
        /// The shell that will read it
        #[arg(ignore_case = true)]
        shell: Shell,
    },
    /// Write fusectl's manual pages into a folder
    Manual {
        /// It is made if need be
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}
