//! The commands that ask about a workspace.

use clap::{Args, Subcommand};

use super::editing::{Apply, Check, Refactor, Test};
use crate::cli::words;

#[derive(Args)]
pub struct Place {
    /// A folder of the workspace; one below the root narrows the answer [default: the current folder]
    pub path: Option<String>,
}

// Deferred, since building every command's arguments takes as long as the daemon does to answer.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Query {
    /// Index a workspace, and wait until that is complete
    Index {
        #[command(flatten)]
        place: Place,
        /// Parse every file and load every project again
        #[arg(long)]
        force: bool,
        /// Do not wait for the compiler
        #[arg(long)]
        syntax_only: bool,
    },
    /// Show how far a workspace is indexed
    Status(Place),
    /// Show what is missing for exact answers, and what supplies it
    Doctor {
        #[command(flatten)]
        place: Place,
        /// Look for SDKs and load every project again
        #[arg(long)]
        refresh: bool,
    },
    /// Outline a workspace
    Map {
        #[command(flatten)]
        place: Place,
        /// What to list [default: all]
        #[arg(long, value_parser = words::DETAILS)]
        detail: Option<String>,
        /// The most rows to print [default: 200, within 8 kB]
        #[arg(long, value_name = "N")]
        max_rows: Option<u32>,
    },
    /// Find symbols, paths or text, or follow the graph from one
    Find {
        /// A name, a path or glob, or any text
        #[arg(allow_hyphen_values = true)]
        query: String,
        /// A folder of the workspace; one below the root narrows the search
        #[arg(long)]
        path: Option<String>,
        /// What the query is [default: all]
        #[arg(long, value_parser = words::KINDS)]
        kind: Option<String>,
        /// The most matches to print; 0 prints all
        #[arg(long, value_name = "N")]
        limit: Option<u32>,
        /// Search every workspace that the daemon has open
        #[arg(long)]
        all_workspaces: bool,
    },
    /// Rank the files that a task is about, and say how sure that is
    Localize {
        #[command(flatten)]
        place: Place,
        /// A sentence, an issue's text or a stack trace
        #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
        task: String,
        /// Give no best effort when the words do not tell
        #[arg(long)]
        strict: bool,
        /// The most files to rank [default: 10]
        #[arg(long, value_name = "N")]
        max_candidates: Option<u32>,
        /// Leave out a signal, to measure it; all leaves plain BM25
        #[arg(long, value_name = "SIGNAL")]
        without: Vec<String>,
        /// With --json, give each signal's value in place of the cost
        #[arg(long)]
        explain: bool,
    },
    /// Tell what runs for a service, request, route or section, or where a symbol is declared
    Resolve {
        #[command(flatten)]
        place: Place,
        #[command(flatten)]
        subject: Subject,
        /// The most rows to print; 0 prints all
        #[arg(long, value_name = "N")]
        limit: Option<u32>,
    },
    /// List what a change to a symbol can reach: callers, implementers, consumers, routes and tests
    Impact {
        /// A type or member
        #[arg(required_unless_present = "package", conflicts_with = "package")]
        symbol: Option<String>,
        /// Tell instead what upgrading this package breaks
        #[arg(long, value_name = "ID", requires = "to_version")]
        package: Option<String>,
        /// The version to compare with [default: the one in use]
        #[arg(long, value_name = "VERSION", requires = "package")]
        from_version: Option<String>,
        /// It must be in the local package folder
        #[arg(long, value_name = "VERSION", requires = "package")]
        to_version: Option<String>,
        /// A folder of the workspace; one below the root decides between symbols of one name
        #[arg(long)]
        path: Option<String>,
        /// The most rows of each list; 0 prints all [default: 50]
        #[arg(long, value_name = "N")]
        limit: Option<u32>,
        /// How many callers deep to list [default: 1]
        #[arg(long, value_name = "N")]
        depth: Option<u32>,
    },
    /// Show each application's wiring, and the faults that compile but fail at run time
    Wiring {
        #[command(flatten)]
        place: Place,
        /// As a list or as a diagram [default: text]
        #[arg(long, value_parser = words::DRAWINGS)]
        format: Option<String>,
        /// The most rows to print; 0 prints all
        #[arg(long, value_name = "N")]
        limit: Option<u32>,
    },
    /// Print the source of some seeds, with outlines of their neighbours
    Context(Context),
    /// Show what changed since a ref, what that alters for others, and the code around it
    Review(Review),
    /// Print files with less in them; needs no workspace
    Reduce {
        /// The files; - for standard input
        #[arg(long, num_args = 1.., required = true, value_name = "FILE")]
        files: Vec<String>,
        /// The type of standard input [default: .cs]
        #[arg(long)]
        extension: Option<String>,
        /// How much to leave out [default: standard]
        #[arg(long, value_parser = words::LEVELS)]
        level: Option<String>,
        /// Over this, the largest files step down a level
        #[arg(long, value_name = "N")]
        max_tokens: Option<u32>,
    },
    /// List or reset a workspace's sessions
    #[command(subcommand)]
    Session(Session),
    /// Ask the compiler about proposed edits without writing them, or about the edits on disk
    Check(Check),
    /// Exit with 1 if the edits on disk have introduced an error since a session's baseline
    Gate {
        #[command(flatten)]
        place: Place,
        /// Without a baseline, the last commit stands in [default: default]
        #[arg(long, value_name = "ID")]
        session: Option<String>,
    },
    /// Write a checked edit, or a file's new content; a dry run without --write
    Apply(Apply),
    /// Rename, move, delete or reshape a symbol across the solution; prints a verified diff, and writes nothing
    Refactor(Refactor),
    /// Run the tests that reach a symbol or a change, or check alternative edits side by side
    Test(Test),
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct Subject {
    /// A type that is injected, such as IOrderService
    #[arg(long)]
    pub service: Option<String>,
    /// A request, notification or event, such as PlaceOrder
    #[arg(long)]
    pub request: Option<String>,
    /// A template or URL, with or without a verb, such as "GET /api/orders/7"
    #[arg(long)]
    pub route: Option<String>,
    /// A configuration section or key, such as Shop:Payments
    #[arg(long, value_name = "SECTION")]
    pub config: Option<String>,
    /// A type or member, such as Order, Shop.Order or Order.Add(int)
    #[arg(long)]
    pub symbol: Option<String>,
}

#[derive(Args)]
pub struct Context {
    #[command(flatten)]
    pub place: Place,
    /// A type or member to start from
    #[arg(long = "seed", value_name = "SYMBOL")]
    pub seeds: Vec<String>,
    /// A file to start from
    #[arg(long = "file", value_name = "FILE")]
    pub files: Vec<String>,
    /// A service whose implementation to start from
    #[arg(long = "service", value_name = "SERVICE")]
    pub services: Vec<String>,
    /// A request whose handlers to start from
    #[arg(long = "request", value_name = "REQUEST")]
    pub requests: Vec<String>,
    /// A route whose handler to start from
    #[arg(long = "route", value_name = "ROUTE")]
    pub routes: Vec<String>,
    /// A configuration section whose options type to start from
    #[arg(long = "config", value_name = "SECTION")]
    pub configs: Vec<String>,
    /// A task, whose likeliest files to start from
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    pub task: Option<String>,
    /// How many edges to follow from a seed [default: 2]
    #[arg(long, value_name = "N")]
    pub depth: Option<u32>,
    #[command(flatten)]
    pub presentation: Presentation,
}

#[derive(Args)]
pub struct Presentation {
    /// The answer's budget in o200k_base tokens, which it then fills [default: no limit]
    #[arg(long, value_name = "N")]
    pub max_tokens: Option<u32>,
    /// How the answer is laid out [default: xml]
    #[arg(long, value_parser = words::FORMATS)]
    pub format: Option<String>,
    /// List the entries and their costs without their source
    #[arg(long)]
    pub plan_only: bool,
    /// Leave out what was already sent under this id
    #[arg(long, value_name = "ID")]
    pub session: Option<String>,
    /// Send it again all the same
    #[arg(long)]
    pub resend: bool,
}

#[derive(Args)]
pub struct Review {
    #[command(flatten)]
    pub place: Place,
    /// Compare with the merge base of HEAD and this [default: HEAD]
    #[arg(long, value_name = "REF")]
    pub changed_since: Option<String>,
    /// Name the unchanged tests that the change touches
    #[arg(long, default_value = "true", default_missing_value = "true", num_args = 0..=1, require_equals = true, action = clap::ArgAction::Set)]
    pub include_tests: bool,
    /// Past this, only list the files; 0 for no limit [default: 150]
    #[arg(long, value_name = "N")]
    pub max_changed_files: Option<u32>,
    #[command(flatten)]
    pub presentation: Presentation,
    /// Print the body of a pull request instead; refused while the gate is red
    #[arg(long)]
    pub handoff: bool,
    /// The session whose gate that is [default: default]
    #[arg(long, value_name = "ID")]
    pub check_session: Option<String>,
    /// With --json, add the signals that ranked the related files
    #[arg(long)]
    pub explain: bool,
}

#[derive(Subcommand)]
pub enum Session {
    /// Show each session, and how much it has been sent
    List(Place),
    /// Forget what a session was sent, and its baseline
    Reset {
        /// The session [default: all of the workspace's]
        #[arg(conflicts_with = "session")]
        id: Option<String>,
        /// The same as ID
        #[arg(long, value_name = "ID")]
        session: Option<String>,
        /// A folder of the workspace
        #[arg(long)]
        path: Option<String>,
    },
}
