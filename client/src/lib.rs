//! Talks to the Fuse daemon, starting it on demand. Also the `fusectl` command.

pub mod cli;
mod connection;
mod editors;
pub mod edits;
mod files;
mod hook;
mod launch;
mod request;
mod service;

use std::env;

pub use connection::Client;
pub use fuse_proto as proto;
use fuse_proto::{Caller, Failure};
pub use request::Request;

/// This process as the daemon needs to know it, since the daemon's own folder and environment are its first caller's.
pub fn caller() -> Result<Caller, Failure> {
    let folder = env::current_dir()
        .map_err(|error| Failure::workspace_not_found(format!("the current folder cannot be read: {error}")))?;
    let toolchain = env::vars_os().filter_map(|(name, value)| {
        // Windows spells it `Path`.
        let name = name
            .into_string()
            .ok()
            .map(|name| if name.eq_ignore_ascii_case("PATH") && cfg!(windows) { "PATH".to_owned() } else { name });
        name.zip(value.into_string().ok())
    });
    Ok(Caller { folder: folder.to_string_lossy().into_owned(), toolchain: toolchain.collect(), ..Caller::default() })
}
