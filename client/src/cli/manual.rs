//! Shell completions and manual pages, made from the command line's own definition.

use std::path::Path;
use std::{fs, io};

use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};
use fuse_proto::{Answer, Failure, Outcome, VERSION};
use serde_json::json;

use super::{examples, output};

pub fn completions(shell: Shell) -> Answer {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut super::command(), "fusectl", &mut script);
    Answer::new(String::from_utf8_lossy(&script).into_owned(), Outcome::Answered)
}

pub fn write_pages(folder: &Path, as_json: bool) -> Result<Answer, Failure> {
    let mut command = super::command().disable_help_subcommand(true);
    command.build();
    let mut pages = Vec::new();
    fs::create_dir_all(folder)
        .and_then(|()| write_tree(&command, folder, &mut pages))
        .map_err(|error| Failure::validation(format!("{} cannot be written: {error}", folder.display())))?;
    let text = format!("wrote {} pages into {}", pages.len(), folder.display());
    output::answer(as_json, text, &json!({"pages": pages}), Outcome::Answered)
}

fn write_tree(command: &Command, folder: &Path, pages: &mut Vec<String>) -> io::Result<()> {
    // The examples get a section of their own, in which lines are not filled.
    let manual = Man::new(command.clone().after_help(None)).source(format!("Fuse {VERSION}")).manual("Fuse manual");
    let mut page = Vec::new();
    manual.render(&mut page)?;
    let mut section = Roff::new();
    section.control("SH", ["EXAMPLES"]).control("nf", []);
    for example in examples::of(command) {
        section.text([roman(example)]);
    }
    section.control("fi", []).control("SH", ["SEE ALSO"]).text([roman("fusectl(1), fused(1), fuse-mcp(1)")]);
    section.to_writer(&mut page)?;
    fs::write(folder.join(manual.get_filename()), page)?;
    pages.push(manual.get_filename());
    command.get_subcommands().try_for_each(|below| write_tree(below, folder, pages))
}
