//! `fused`: the server around the engine.

mod access;
mod answers;
mod building;
mod compiler;
mod config;
mod daemon;
mod database;
mod editing;
mod findings;
mod git;
mod grpc;
mod host;
mod janitor;
mod jobs;
mod life;
mod logging;
mod replies;
mod repository;
mod seats;
mod services;
mod sessions;
mod stamps;
mod store;
mod testing;
mod usage;
mod workspace;

pub use life::main;
