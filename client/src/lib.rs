//! Talks to the Fuse daemon, starting it on demand. Also the `fusectl` command.

pub mod cli;
mod connection;
mod editors;
mod files;
mod hook;
mod launch;
mod service;

use std::env;

pub use connection::Client;
pub use fuse_proto as proto;
use fuse_proto::{Caller, Failure, TOOLCHAIN_VARIABLES};

/// This process as the daemon needs to know it, since the daemon's own folder and toolchain are its first caller's.
pub fn caller() -> Result<Caller, Failure> {
    let folder = env::current_dir()
        .map_err(|error| Failure::workspace_not_found(format!("the current folder cannot be read: {error}")))?;
    let toolchain = TOOLCHAIN_VARIABLES.iter().filter_map(|name| Some(((*name).to_owned(), env::var(name).ok()?)));
    Ok(Caller { folder: folder.to_string_lossy().into_owned(), toolchain: toolchain.collect(), ..Caller::default() })
}
