//! Fuse's engine: facts, the graph, wiring, search and packing, as plain functions of a snapshot.
//! It touches no disk, socket or process; `clippy.toml` holds it to that.

pub mod context;
pub mod csharp;
pub mod facts;
pub mod graph;
pub mod index;
pub mod projects;
pub mod query;
pub mod search;
pub mod source;
mod wiring;
