//! The examples at the end of each command's help.

use clap::Command;
use clap::builder::StyledStr;

const HEADING: &str = "Examples:";

/// Each is shown for the command that it runs. A group of commands shows the first of each member.
const EXAMPLES: &[&str] = &[
    "fusectl index",
    "fusectl index --syntax-only ../shop",
    "fusectl status --json",
    "fusectl doctor",
    "fusectl doctor --refresh",
    "fusectl map --detail routes",
    "fusectl find OrderService",
    "fusectl find \"connection string\" --kind text --path src/Shop.Api",
    "fusectl find \"POST /api/orders\" --kind flow",
    "fusectl localize --task \"Cancelling an order does not notify the customer\"",
    "fusectl resolve --service IOrderService",
    "fusectl resolve --route \"GET /api/orders/7\"",
    "fusectl resolve src/Shop.Worker --config Shop:Payments",
    "fusectl impact Order.MarkPaid --depth 2",
    "fusectl impact --package Serilog --to-version 4.0.0",
    "fusectl wiring",
    "fusectl wiring --format mermaid",
    "fusectl context --task \"Refunds are paid twice\" --max-tokens 4000",
    "fusectl context --seed OrderService --route \"POST /api/orders\" --plan-only",
    "fusectl review --changed-since main",
    "fusectl review --changed-since main --handoff",
    "fusectl reduce --level skeleton --files Order.cs OrderService.cs",
    "fusectl session list",
    "fusectl session reset default",
    "fusectl check --file src/Shop.Domain/Order.cs --content-file proposed.cs",
    "fusectl check --edits edits.json --grade build",
    "fusectl check",
    "fusectl check --delta",
    "fusectl gate",
    "fusectl apply --edit-id 7979be1683",
    "fusectl apply --edit-id 7979be1683 --write",
    "fusectl refactor rename Order.MarkPaid --new-name Settle",
    "fusectl refactor add-parameter Order.Cancel --parameter-type string --parameter-name reason",
    "fusectl refactor apply-codefix --diagnostic-id CA1822 --file src/Shop.Domain/Order.cs",
    "fusectl test",
    "fusectl test Order.MarkPaid --select-only",
    "fusectl test --changed-since main",
    "fusectl daemon start",
    "fusectl daemon stop",
    "fusectl daemon status",
    "fusectl daemon logs",
    "fusectl service install",
    "fusectl service install --dry-run",
    "fusectl service uninstall",
    "fusectl service status",
    "fusectl mcp install",
    "fusectl mcp install --client claude --rules --with-hooks",
    "fusectl mcp install --client cursor,codex --scope user --dry-run",
    "fusectl mcp uninstall",
    "fusectl mcp uninstall --client codex --scope user",
    "fusectl mcp serve --root ../library",
    "fusectl mcp hook < event.json",
    "fusectl completions bash > ~/.local/share/bash-completion/completions/fusectl",
    "fusectl completions fish > ~/.config/fish/completions/fusectl.fish",
    "fusectl manual ~/.local/share/man/man1",
];

/// The commands whose first example `fusectl --help` shows.
const FIRST_STEPS: [&str; 6] = ["mcp install", "resolve", "context", "check", "test", "review"];

pub fn attach(command: Command) -> Command {
    let shown = FIRST_STEPS.iter().filter_map(|name| running(&format!("fusectl {name}")).next()).collect();
    with_examples(command, shown).mut_subcommands(|below| attach_below("fusectl", below))
}

pub fn of(command: &Command) -> Vec<String> {
    let text = command.get_after_help().map(StyledStr::to_string).unwrap_or_default();
    text.lines().skip(1).map(|line| line.trim().to_owned()).collect()
}

fn attach_below(above: &str, command: Command) -> Command {
    let name = format!("{above} {}", command.get_name());
    let shown = if command.has_subcommands() {
        command.get_subcommands().filter_map(|below| running(&format!("{name} {}", below.get_name())).next()).collect()
    } else {
        running(&name).collect()
    };
    with_examples(command, shown).mut_subcommands(|below| attach_below(&name, below))
}

fn running(name: &str) -> impl Iterator<Item = &'static str> {
    let runs = move |example: &&str| example.strip_prefix(name).is_some_and(|it| it.is_empty() || it.starts_with(' '));
    EXAMPLES.iter().copied().filter(runs)
}

fn with_examples(command: Command, examples: Vec<&str>) -> Command {
    let style = *command.get_styles().get_header();
    command.after_help(format!("{style}{HEADING}{style:#}\n  {}", examples.join("\n  ")))
}
