//! The tools, and what a model is told of them.

use fuse_client::proto::question::Query;
use fuse_client::proto::{Failure, words};
use rmcp::model::{JsonObject, ToolAnnotations};
use serde_json::json;

use crate::arguments::Shape::{Count, Edits, Flag, Text, Texts, Word};
use crate::arguments::{Arguments, Parameter};
use crate::questions::{self, ACTIONS};

pub struct Tool {
    pub name: &'static str,
    description: &'static str,
    pub parameters: &'static [Parameter],
    required: &'static [&'static str],
    effect: Effect,
    pub query: fn(&Arguments) -> Result<Query, Failure>,
}

#[derive(PartialEq)]
enum Effect {
    Reads,
    /// They run in a copy, but may reach a database or a network.
    RunsTests,
    Writes,
}

const PATH: Parameter = Parameter("path", Text, "Another workspace, or a subfolder to narrow to.");
const MAX_TOKENS: Parameter = Parameter("maxTokens", Count, "Default 20000; 0 for no limit.");
const FORMAT: Parameter = Parameter("format", Word(words::FORMATS), "");
const SESSION: Parameter = Parameter("sessionId", Text, "Any id; files already sent under it are left out.");
const RESEND: Parameter = Parameter("resend", Flag, "");

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "fuse_workspace",
        description: "The workspace's state. status: how far it is indexed. index: wait until it is. map: its \
            projects, routes and types. doctor: what is missing for exact answers, and the remedy. wiring: faults that \
            compile but fail at run time, and each application's wiring. apply: write a checked edit by \
            editId, or file with content; a dry run unless write. daemon: the shared service.",
        parameters: &[
            Parameter("action", Word(ACTIONS), "Default status."),
            Parameter("detail", Word(words::DETAILS), "For map."),
            Parameter("maxRows", Count, "For map and wiring."),
            Parameter("refresh", Flag, "For doctor: load every project again."),
            Parameter("editId", Text, ""),
            Parameter("file", Text, ""),
            Parameter("content", Text, ""),
            Parameter("expectedHash", Text, "The file's SHA-256."),
            Parameter("write", Flag, ""),
            Parameter("sessionId", Text, "For reset-session."),
            PATH,
        ],
        required: &[],
        effect: Effect::Writes,
        query: questions::workspace,
    },
    Tool {
        name: "fuse_find",
        description: "Find code as path:line rows. symbol: a type or member (Foo, Ns.Foo, Foo.Bar(int)). path: files. \
            text: literal text, like grep. service: the implementation that dependency injection runs for a type, \
            and the line that registers it. request: a message's handlers and senders. route: the handler of \
            'GET /api/x/1' or a template. config: a section's options type and settings lines. neighbors: a symbol's \
            edges. signatures: a type's API, also from packages. flow: what runs, in order, from a route, request or \
            method. task: the files that a sentence, issue or stack trace is about.",
        parameters: &[
            Parameter("query", Text, ""),
            Parameter("kind", Word(words::KINDS), "Default all."),
            Parameter("limit", Count, "Most rows; 0 for all."),
            Parameter("strict", Flag, "For task: no best effort."),
            Parameter("allWorkspaces", Flag, ""),
            PATH,
        ],
        required: &["query"],
        effect: Effect::Reads,
        query: questions::find,
    },
    Tool {
        name: "fuse_context",
        description: "The source of some seeds, verbatim with line ranges, and outlines of the code that they use or \
            that uses them, within a token budget. Cheaper than reading files.",
        parameters: &[
            Parameter("task", Text, "A sentence; finds its own seeds."),
            Parameter("seeds", Texts, "Types or members."),
            Parameter("files", Texts, ""),
            Parameter("services", Texts, "Injected types; brings what runs for them."),
            Parameter("requests", Texts, ""),
            Parameter("routes", Texts, ""),
            Parameter("configs", Texts, "Configuration sections."),
            Parameter("depth", Count, "Edges to follow; default 2."),
            MAX_TOKENS,
            FORMAT,
            SESSION,
            RESEND,
            PATH,
        ],
        required: &[],
        effect: Effect::Reads,
        query: questions::context,
    },
    Tool {
        name: "fuse_check",
        description: "Compile proposed edits with the real compiler, in every project that they can break, without \
            writing. Lists the errors they introduce, with repairs, and gives an editId for apply. Says clean only \
            when sure. With no edit: what the files on disk broke since HEAD or, with session, its first such call.",
        parameters: &[
            Parameter(
                "edits",
                Edits,
                "Each {file,oldText,newText}, {file,content}, {symbol,content} or {file,delete}.",
            ),
            Parameter("file", Text, ""),
            Parameter("content", Text, "The file's whole new text."),
            Parameter("editId", Text, "An earlier edit to build on."),
            Parameter("analyzers", Flag, "Default true."),
            Parameter("grade", Word(words::GRADES), ""),
            Parameter("limit", Count, "Most rows; 0 for all."),
            Parameter("session", Text, ""),
            Parameter("full", Flag, "List every diagnostic."),
            Parameter("markGreen", Flag, "Reset the baseline."),
            PATH,
        ],
        required: &[],
        effect: Effect::Reads,
        query: questions::check,
    },
    Tool {
        name: "fuse_impact",
        description: "What a change to a type or member can reach: its callers, implementers and consumers, the routes \
            and tests that lead to it, and whether it is public API. With package: what upgrading it breaks.",
        parameters: &[
            Parameter("symbol", Text, ""),
            Parameter("limit", Count, "Most rows; default 50."),
            Parameter("depth", Count, "Callers deep; default 1."),
            Parameter("package", Text, ""),
            Parameter("fromVersion", Text, ""),
            Parameter("toVersion", Text, ""),
            PATH,
        ],
        required: &[],
        effect: Effect::Reads,
        query: questions::impact,
    },
    Tool {
        name: "fuse_refactor",
        description: "Refactor across the solution with the compiler. Gives a verified diff and an editId for apply, or refuses.",
        parameters: &[
            Parameter("operation", Word(words::OPERATIONS), "Default rename."),
            Parameter("symbol", Text, ""),
            Parameter("containingType", Text, ""),
            Parameter("newName", Text, ""),
            Parameter("parameterType", Text, ""),
            Parameter("parameterName", Text, ""),
            Parameter("argument", Text, "What calls pass for a new parameter."),
            Parameter("newOrder", Texts, "Parameter names."),
            Parameter("diagnosticId", Text, ""),
            Parameter("acceptUnfollowed", Flag, ""),
            Parameter("file", Text, ""),
            PATH,
        ],
        required: &[],
        effect: Effect::Reads,
        query: questions::refactor,
    },
    Tool {
        name: "fuse_test",
        description: "Run the tests that reach a symbol, or all that changed since a ref. With candidates: compile alternative edits side by side.",
        parameters: &[
            Parameter("symbol", Text, ""),
            Parameter("changedSince", Text, "Default HEAD."),
            Parameter("selectOnly", Flag, ""),
            Parameter("limit", Count, "Most rows; default 20."),
            Parameter("candidates", Text, "A JSON array of {id,file,content} or {id,edits}."),
            Parameter("maxCandidates", Count, "Default 4."),
            PATH,
        ],
        required: &[],
        effect: Effect::RunsTests,
        query: questions::test,
    },
    Tool {
        name: "fuse_review",
        description: "Everything changed since a git ref, committed or not: public API and wiring changes, untested \
            members, the changed lines, and the files that depend on them or usually change with them.",
        parameters: &[
            Parameter("changedSince", Text, "Default HEAD."),
            Parameter("includeTests", Flag, "Default true."),
            Parameter("maxChangedFiles", Count, "Default 150."),
            Parameter("handoff", Flag, "Give a pull request body instead."),
            Parameter("checkSession", Text, "Must be green for a handoff."),
            MAX_TOKENS,
            FORMAT,
            SESSION,
            RESEND,
            PATH,
        ],
        required: &[],
        effect: Effect::Reads,
        query: questions::review,
    },
    Tool {
        name: "fuse_reduce",
        description: "Files, or content, in fewer tokens. standard drops comments and usings; skeleton and publicApi \
            keep only signatures. For reading, not for editing.",
        parameters: &[
            Parameter("files", Texts, ""),
            Parameter("content", Text, ""),
            Parameter("extension", Text, "Of content; default .cs."),
            Parameter("level", Word(words::LEVELS), "Default standard."),
            MAX_TOKENS,
            PATH,
        ],
        required: &[],
        effect: Effect::Reads,
        query: questions::reduce,
    },
];

impl Tool {
    pub fn named(name: &str) -> Option<&'static Self> {
        TOOLS.iter().find(|tool| tool.name.eq_ignore_ascii_case(name))
    }

    pub fn describe(&self) -> rmcp::model::Tool {
        let properties: JsonObject = self.parameters.iter().map(|each| (each.0.to_owned(), each.schema())).collect();
        let mut schema =
            JsonObject::from_iter([("type".into(), json!("object")), ("properties".into(), properties.into())]);
        if !self.required.is_empty() {
            schema.insert("required".into(), json!(self.required));
        }
        let annotations = ToolAnnotations::new()
            .read_only(self.effect == Effect::Reads)
            .destructive(self.effect == Effect::Writes)
            .idempotent(true)
            .open_world(self.effect == Effect::RunsTests);
        rmcp::model::Tool::new(self.name, self.description, schema).with_annotations(annotations)
    }
}
