//! `fused`: the server around the engine.

mod access;
mod answers;
mod building;
mod compiler;
mod config;
mod connection_limit;
mod daemon;
mod database;
mod editing;
mod eviction;
mod findings;
mod git;
mod grpc;
mod host;
mod jobs;
mod lifecycle;
mod logging;
mod replies;
mod repository;
mod services;
mod sessions;
mod stamps;
mod store;
mod testing;
mod usage;
mod workspace;

pub use lifecycle::main;
