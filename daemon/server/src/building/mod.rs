//! Real builds. They run in a mirror, because a build writes into its tree and trusts time stamps.

mod dotnet;
mod files;
mod mirror;
mod output;
mod pruning;
mod surroundings;

pub use dotnet::{Dotnet, Feeds};
pub use mirror::Mirror;
pub use output::findings;
pub use pruning::prune_mirrors;
