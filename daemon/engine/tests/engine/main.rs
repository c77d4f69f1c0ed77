//! The engine on small workspaces, each written as one string.

#![cfg(test)]

mod context;
mod incremental;
mod services;
mod symbols;
mod workspace;
