//! Fuse as its users meet it: the real binaries, the real SDK and real git.

#![cfg(test)]

mod checking;
mod cli;
mod clones;
mod daemon;
mod freshness;
mod graph;
mod host;
mod mcp;
mod projects;
mod sources;
mod support;
mod wiring;
