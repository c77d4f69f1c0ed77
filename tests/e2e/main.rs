//! Fuse as its users meet it: the real binaries, the real SDK and real git.

#![cfg(test)]

mod applying;
mod building;
mod checking;
mod cli;
mod clones;
mod daemon;
mod delta;
mod freshness;
mod graph;
mod host;
mod localizing;
mod mcp;
mod mcp_catalogue;
mod projects;
mod refactoring;
mod refusals;
mod repairs;
mod reviewing;
mod rewriting;
mod secrets;
mod sessions;
mod sources;
mod support;
mod testing;
mod upgrading;
mod wiring;
