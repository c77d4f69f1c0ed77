//! The commands for the daemon, its service and the editors.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use crate::editors::{Editor, Scope};
use crate::service::Kind;

#[derive(Subcommand)]
pub enum Daemon {
    /// Start the daemon; every other command does so when needed
    Start,
    /// Stop the daemon, and wait until it has ended
    Stop,
    /// Show the daemon and its workspaces; exits with 3 when none runs
    Status,
    /// Print the daemon's current log
    Logs,
}

#[derive(Subcommand)]
pub enum Mcp {
    /// Add Fuse to the configuration of MCP clients, and keep everything else in their files
    Install(Install),
    /// Take Fuse's server, rules and hooks out of their files again
    Uninstall(Clients),
    /// Answer one hook event of Claude Code from standard input; install --with-hooks sets this up
    Hook,
    /// Run fuse-mcp on standard input and output
    Serve {
        /// Another folder that tool calls may reach
        #[arg(long = "root", value_name = "DIR")]
        roots: Vec<PathBuf>,
    },
}

#[derive(Args)]
pub struct Clients {
    /// A folder of the project [default: the current folder]
    pub path: Option<PathBuf>,
    /// One or more, with commas between [default: those on this machine; all for uninstall]
    #[arg(long = "client", value_name = "CLIENT", value_delimiter = ',', ignore_case = true)]
    pub editors: Vec<Editor>,
    /// Whose files: the project's, or the user's for every project
    #[arg(long, default_value = "project", ignore_case = true)]
    pub scope: Scope,
    /// Show the changes, and write nothing
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Args)]
pub struct Install {
    #[command(flatten)]
    pub clients: Clients,
    /// Also keep a short block on using Fuse in each client's instruction file
    #[arg(long)]
    pub rules: bool,
    /// Also have Claude Code see what each edit broke, and not stop while the gate is red
    #[arg(long)]
    pub with_hooks: bool,
    /// Replace another program's server that is named fuse
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
#[command(arg_required_else_help = true)]
pub struct Service {
    /// The service manager [default: the platform's]
    #[arg(long, global = true, ignore_case = true)]
    pub manager: Option<Kind>,
    #[command(subcommand)]
    pub action: ServiceAction,
}

#[derive(Subcommand)]
pub enum ServiceAction {
    /// Start the daemon now and at each login, taking over from one that runs
    Install {
        /// Print the unit or agent, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Stop the service and remove it
    Uninstall,
    /// Show the service; exits with 3 unless it serves
    Status,
}
