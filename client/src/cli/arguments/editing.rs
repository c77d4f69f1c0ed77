//! The arguments of the commands that judge or make a change.

use std::path::PathBuf;

use clap::Args;

use super::questions::Place;
use crate::cli::words;

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub place: Place,
    #[command(flatten)]
    pub content: Content,
    /// A JSON array of {file, content}, {file, oldText, newText}, {symbol, content} or {file, delete}; - for standard input
    #[arg(long, value_name = "FILE")]
    pub edits: Option<PathBuf>,
    /// An earlier edit, on top of which the others apply
    #[arg(long, value_name = "ID")]
    pub edit_id: Option<String>,
    /// With build, a real build judges, and may use the repository's feeds [default: auto]
    #[arg(long, value_parser = words::GRADES)]
    pub grade: Option<String>,
    /// Leave out the project's analyzers
    #[arg(long)]
    pub no_analyzers: bool,
    /// The most diagnostics to print; 0 prints all [default: 50, within 8 kB]
    #[arg(long, value_name = "N")]
    pub limit: Option<u32>,
    /// Tell what changed on disk since the session's baseline; the first call records it
    #[arg(long, conflicts_with_all = ["file", "edits", "edit_id", "grade", "no_analyzers"])]
    pub delta: bool,
    /// With no edit, whose baseline [default: default]
    #[arg(long, value_name = "ID", conflicts_with_all = ["file", "edits", "edit_id"])]
    pub session: Option<String>,
    /// Also list every diagnostic that there is now
    #[arg(long, conflicts_with_all = ["file", "edits", "edit_id"])]
    pub full: bool,
    /// Make the present state the baseline
    #[arg(long, requires = "delta", conflicts_with_all = ["file", "edits", "edit_id"])]
    pub mark_green: bool,
}

#[derive(Args)]
pub struct Content {
    /// The file to replace or create
    #[arg(long, requires = "content_file")]
    pub file: Option<String>,
    /// The file that holds its new content, or - for standard input
    #[arg(long, value_name = "FILE", requires = "file")]
    pub content_file: Option<PathBuf>,
}

#[derive(Args)]
pub struct Apply {
    #[command(flatten)]
    pub place: Place,
    /// As check or refactor gave it
    #[arg(long, value_name = "ID", conflicts_with = "file", required_unless_present = "file")]
    pub edit_id: Option<String>,
    #[command(flatten)]
    pub content: Content,
    /// Refuse unless the file's SHA-256 is this
    #[arg(long, value_name = "HASH")]
    pub expected_hash: Option<String>,
    /// Write the files
    #[arg(long)]
    pub write: bool,
}

#[derive(Args)]
pub struct Refactor {
    /// What to do
    #[arg(value_parser = words::OPERATIONS)]
    pub operation: String,
    /// A type or member, such as Order.Add(int); none for apply-codefix
    pub symbol: Option<String>,
    /// A folder of the workspace
    #[arg(long)]
    pub path: Option<String>,
    /// The type that declares the symbol
    #[arg(long, value_name = "TYPE")]
    pub containing_type: Option<String>,
    /// For rename and extract-interface
    #[arg(long, value_name = "NAME")]
    pub new_name: Option<String>,
    /// For add-parameter
    #[arg(long, value_name = "TYPE")]
    pub parameter_type: Option<String>,
    /// The parameter to add, remove or rename
    #[arg(long, value_name = "NAME")]
    pub parameter_name: Option<String>,
    /// What existing calls pass for a new parameter [default: default]
    #[arg(long, allow_hyphen_values = true, value_name = "EXPRESSION")]
    pub argument: Option<String>,
    /// For reorder-parameters: names, or positions from 0, with commas between
    #[arg(long, value_name = "ORDER")]
    pub new_order: Option<String>,
    /// For apply-codefix, such as CS0246 or CA1822
    #[arg(long, value_name = "ID")]
    pub diagnostic_id: Option<String>,
    /// The file that declares the symbol, or is to be fixed; for move-type and extract-interface, the new file
    #[arg(long)]
    pub file: Option<String>,
    /// Give the diff although something that goes by names may not follow it
    #[arg(long)]
    pub accept_unfollowed: bool,
}

#[derive(Args)]
pub struct Test {
    /// A type or member [default: everything that changed]
    #[arg(conflicts_with = "changed_since")]
    pub symbol: Option<String>,
    /// Compare with the merge base of HEAD and this [default: HEAD]
    #[arg(long, value_name = "REF")]
    pub changed_since: Option<String>,
    /// List the tests, and run none
    #[arg(long)]
    pub select_only: bool,
    /// The most rows to print; 0 prints all [default: 20, or all with --json]
    #[arg(long, value_name = "N")]
    pub limit: Option<u32>,
    /// A folder of the workspace
    #[arg(long)]
    pub path: Option<String>,
    /// A JSON array of {id, file, content} or {id, edits}; - for standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["symbol", "changed_since", "select_only"])]
    pub candidates: Option<PathBuf>,
    /// The most candidates to accept [default: 4]
    #[arg(long, value_name = "N")]
    pub max_candidates: Option<u32>,
}
