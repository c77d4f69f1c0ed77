//! The contract between clients and the daemon: its messages, and the handshake.

mod failure;
pub mod greeting;
pub mod words;

pub use v1::*;

mod v1 {
    tonic::include_proto!("fuse.v1");
}

/// The version that clients and daemon compare in the handshake.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The largest question that the daemon accepts.
pub const MAX_QUESTION_BYTES: usize = 64 << 20;

/// `fused` exits with this when another daemon holds the lock.
pub const EXIT_ALREADY_RUNNING: u8 = 75;

/// Whether a daemon that reports `version` is older than this build.
pub fn is_older(version: &str) -> bool {
    precedes(version, VERSION)
}

pub fn is_newer(version: &str) -> bool {
    precedes(VERSION, version)
}

fn precedes(first: &str, second: &str) -> bool {
    let parse = |text| semver::Version::parse(text).ok();
    parse(first).zip(parse(second)).is_some_and(|(first, second)| first < second)
}
