//! Fuse as its users meet it: the real binaries, the real SDK and real git.

#![cfg(test)]

mod applying;
mod build_inputs;
mod building;
mod checking;
mod cli;
mod clones;
mod daemon;
mod delta;
mod editors;
mod examples;
mod freshness;
mod graph;
mod hidden_inputs;
mod hooks;
mod host;
mod leaving_alone;
mod localizing;
mod long_calls;
mod manual;
mod markup;
mod mcp;
mod mcp_catalogue;
mod name_bindings;
mod projects;
mod refactoring;
mod refusals;
mod repairs;
mod repository;
mod restoring;
mod reviewing;
mod rewriting;
mod secrets;
mod service;
mod sessions;
mod sources;
mod support;
mod test_outputs;
mod test_records;
mod test_trouble;
mod testing;
mod toolchains;
mod upgrading;
mod whole_changes;
mod wiring;
