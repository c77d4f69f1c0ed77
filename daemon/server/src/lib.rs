//! `fused`: the server around the engine.

mod access;
mod building;
mod checking;
mod compiler;
mod config;
mod connection_limit;
mod daemon;
mod database;
mod diagnostics;
mod editing;
mod eviction;
mod git;
mod grpc;
mod host;
mod jobs;
mod lifecycle;
mod logging;
mod operations;
mod replies;
mod repository;
mod services;
mod serving;
mod sessions;
mod stamps;
mod store;
mod testing;
mod usage;
mod workspace;

pub use lifecycle::main;
