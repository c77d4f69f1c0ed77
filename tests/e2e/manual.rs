//! What `fusectl` says of itself: help, reference, completions and manual; and how it looks on a terminal.

use std::{env, fs};

use clap::{Arg, Command};

use crate::support::{Sandbox, repository};

const GENERATED: &str = "<!-- What follows is made from fusectl's help by: FUSE_UPDATE_DOCS=1 cargo test manual -->\n";

/// Each command that does something, with its whole name.
fn leaves(above: &str, command: &Command) -> Vec<(String, Command)> {
    let name = format!("{above} {}", command.get_name()).trim().to_owned();
    if command.has_subcommands() {
        command.get_subcommands().flat_map(|below| leaves(&name, below)).collect()
    } else {
        vec![(name, command.clone())]
    }
}

fn commands() -> Vec<(String, Command)> {
    let mut command = fuse_client::cli::command().disable_help_subcommand(true);
    command.build();
    leaves("", &command)
}

fn examples(command: &Command) -> Vec<String> {
    command.get_after_help().unwrap().to_string().lines().skip(1).map(|line| line.trim().to_owned()).collect()
}

fn words(argument: &Arg) -> Vec<String> {
    argument.get_possible_values().iter().map(|word| word.get_name().to_owned()).collect()
}

fn section((name, command): &(String, Command)) -> String {
    let row = |argument: &Arg| {
        let mut meaning = argument.get_help().unwrap_or_else(|| panic!("{name}: {argument} has no help")).to_string();
        if argument.get_action().takes_values() {
            meaning.extend(argument.get_default_values().iter().map(|it| format!(" [default: {}]", it.display())));
            let words = words(argument);
            meaning.extend((!words.is_empty()).then(|| format!(". One of `{}`", words.join("`, `"))));
        }
        format!("| `{argument}` | {meaning} |\n")
    };
    let own = command.get_arguments().filter(|argument| !["json", "help"].contains(&argument.get_id().as_str()));
    let rows: String = own.map(row).collect();
    let table = if rows.is_empty() { rows } else { format!("| Argument | Meaning |\n|---|---|\n{rows}\n") };
    format!(
        "\n### `{name}`\n\n{}.\n\n{table}```sh\n{}\n```\n",
        command.get_about().unwrap(),
        examples(command).join("\n")
    )
}

#[test]
fn the_command_reference_is_that_of_the_code() {
    let file = repository("docs/commands.md");
    let written = fs::read_to_string(&file).unwrap();
    let (preface, _) = written.split_once(GENERATED).unwrap();
    let expected = format!("{preface}{GENERATED}{}", commands().iter().map(section).collect::<String>());
    if env::var_os("FUSE_UPDATE_DOCS").is_some() {
        fs::write(&file, &expected).unwrap();
    }
    assert!(fs::read_to_string(file).unwrap() == expected, "docs/commands.md is out of date. {GENERATED}");
}

#[test]
fn every_command_has_a_manual_page_and_examples_that_it_accepts() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run(&["manual", "man"]).status, 0);
    for (name, command) in commands() {
        let page = sandbox.read(&format!("man/{}.1", name.replace(' ', "-"))).replace("\\-", "-");
        assert!(page.contains(&format!(".SH EXAMPLES\n.nf\n{name}")), "{page}");
        for example in examples(&command) {
            let typed = shlex::split(example.split(['<', '>']).next().unwrap()).unwrap();
            fuse_client::cli::command()
                .try_get_matches_from(typed)
                .unwrap_or_else(|error| panic!("{example}: {error}"));
        }
    }
    assert!(sandbox.run(&["find", "--help"]).out.contains("Examples:\n  fusectl find OrderService"));
}

#[test]
fn the_written_manual_pages_have_each_option_of_their_program() {
    for (name, program) in [("fused", env!("CARGO_BIN_EXE_fused")), ("fuse-mcp", env!("CARGO_BIN_EXE_fuse-mcp"))] {
        let page = fs::read_to_string(repository(&format!("packaging/{name}.1"))).unwrap().replace("\\-", "-");
        let help =
            String::from_utf8(std::process::Command::new(program).arg("--help").output().unwrap().stdout).unwrap();
        let options: Vec<_> = help.split([' ', '\n', '.', ',']).filter(|word| word.starts_with("--")).collect();
        assert!(options.len() > 2 && options.iter().all(|option| page.contains(option)), "{name}: {options:?}");
    }
}

#[test]
fn a_word_may_be_spelled_loosely_and_a_wrong_one_gets_the_list() {
    let sandbox = Sandbox::new().with_files(&[("A.cs", "public class A { int hidden; }")]);
    let reduced = |level| sandbox.run(&["reduce", "--files", "A.cs", "--level", level]);
    assert_eq!(reduced("public-api").out, reduced("publicApi").out);
    assert_ne!(reduced("PUBLICAPI").out, reduced("None").out);
    assert_eq!(
        reduced("less").err,
        "validation_error: unknown level `less`; use none, standard, aggressive, skeleton, publicApi\n"
    );
}

#[test]
fn a_slip_gets_the_nearest_name() {
    let sandbox = Sandbox::new();
    for (typed, nearest) in [
        (&["reslove"][..], "'resolve'"),
        (&["review", "--changed-sinse", "main"], "'--changed-since'"),
        (&["mcp", "install", "--client", "cursr"], "'cursor'"),
    ] {
        let run = sandbox.run(typed);
        assert!(run.status == 2 && run.err.contains("similar") && run.err.contains(nearest), "{}", run.err);
    }
}

#[cfg(unix)]
#[test]
fn bash_completes_commands_and_their_words() {
    let sandbox = Sandbox::new();
    sandbox.write("completions", sandbox.run(&["completions", "bash"]).out);
    let complete = r#"source completions; COMP_WORDS=(fusectl "$@"); COMP_CWORD=$#
        _fusectl fusectl "${COMP_WORDS[$#]}" "${COMP_WORDS[$# - 1]}"; echo "${COMPREPLY[@]}""#;
    for (typed, expected) in [(&["reso"][..], "resolve\n"), (&["mcp", "install", "--client", "cod"], "codex\n")] {
        let ran = sandbox.command("bash").args(["-c", complete, "bash"]).args(typed).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&ran.stdout), expected, "{ran:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_gets_colour_and_progress_unless_it_declines() {
    let sandbox =
        Sandbox::new().with_compiler().with_files(&[("A.csproj", crate::support::LIBRARY), ("A.cs", "class A {}")]);
    let on_terminal = |setting: &str, arguments: &str| {
        let line = format!("stty cols 80 rows 24; {setting} \"$FUSECTL\" {arguments}");
        let mut script = sandbox.command("script");
        script.args(["--quiet", "--command", &line, "/dev/null"]).env("FUSECTL", env!("CARGO_BIN_EXE_fusectl"));
        script.env("TERM", "xterm").env_remove("NO_COLOR").env_remove("CLICOLOR").env_remove("CLICOLOR_FORCE");
        String::from_utf8(script.output().unwrap().stdout).unwrap()
    };
    let indexing = on_terminal("", "index");
    assert!(indexing.contains("loading projects"), "{indexing:?}");
    let coloured = on_terminal("", "find A --kind symbol");
    assert!(coloured.contains("\x1b[36mA.cs:1\x1b[0m"), "{coloured:?}");
    for plain in
        [on_terminal("NO_COLOR=1", "find A"), on_terminal("", "find A --json"), sandbox.run(&["find", "A"]).out]
    {
        assert!(plain.contains("A.cs") && !plain.contains('\x1b'), "{plain:?}");
    }
    assert_eq!(sandbox.run(&["index"]).err, "");
}
