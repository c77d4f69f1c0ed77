//! `fusectl`: arguments in, the daemon's answer and an exit status out.

mod arguments;
mod colour;
mod daemon;
mod examples;
mod manual;
mod mcp;
mod output;
mod progress;
mod question;
mod service;
mod words;

use std::process::ExitCode;

use arguments::{Arguments, Command, Mcp};
use clap::{CommandFactory, FromArgMatches};
use colour::Kind;
use fuse_platform::Home;
use fuse_proto::{Caller, Failure, Question};

use crate::Client;

pub fn main() -> ExitCode {
    // Only help and complaints need the examples, which take as long to attach as the daemon takes to answer.
    let matches = Arguments::command().try_get_matches().or_else(|_| command().try_get_matches());
    let outcome = match matches.and_then(|matches| Arguments::from_arg_matches(&matches)) {
        Ok(arguments) => run(arguments),
        Err(error) => match error.to_string().strip_prefix("error: ") {
            Some(cause) => Err(Failure::validation(cause.trim_end())),
            None => error.exit(),
        },
    };
    outcome.unwrap_or_else(|failure| output::complain(&failure))
}

/// The whole command line, from which the help, the completions, the manual and the reference are made.
pub fn command() -> clap::Command {
    examples::attach(Arguments::command())
}

fn run(Arguments { json, command }: Arguments) -> Result<ExitCode, Failure> {
    let client = || Home::locate().map(Client::new).map_err(Failure::internal);
    let caller = || crate::caller().map(|caller| Caller { json, ..caller });
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Failure::internal)?;
    let kind = if json { Kind::Verbatim } else { Kind::of(&command) };
    let answer = match command {
        Command::Ask(query) => {
            let (path, query) = question::of(*query)?;
            let question = Question { caller: Some(caller()?), path: path.unwrap_or_default(), query: Some(query) };
            let mut bar = progress::Bar::default();
            runtime.block_on(client()?.ask(question, |progress| bar.show(progress)))
        }
        Command::Daemon(command) => runtime.block_on(daemon::run(command, &client()?, caller()?)),
        Command::Service(command) => runtime.block_on(service::run(command, &client()?, json)),
        Command::Mcp(Mcp::Serve { roots }) => return mcp::serve(&roots),
        Command::Mcp(Mcp::Hook) => return Ok(runtime.block_on(mcp::hook())),
        Command::Mcp(Mcp::Install(install)) => mcp::install(install, json),
        Command::Mcp(Mcp::Uninstall(clients)) => mcp::uninstall(clients, json),
        Command::Completions { shell } => Ok(manual::completions(shell)),
        Command::Manual { folder } => manual::write_pages(&folder, json),
    };
    output::print(&answer?, kind)
}
