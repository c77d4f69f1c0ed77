//! `fused`: the server around the engine.

mod access;
mod answers;
mod compiler;
mod config;
mod daemon;
mod git;
mod grpc;
mod host;
mod janitor;
mod life;
mod logging;
mod store;
mod usage;
mod workspace;

pub use life::main;
