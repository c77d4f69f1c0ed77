//! The tools: each one's schema, and the question that it becomes.

use fuse_client::proto::question::Query;
use fuse_client::proto::{self, Failure};
use rmcp::model::{JsonObject, ToolAnnotations};
use serde_json::json;

use crate::arguments::Shape::{Count, Flag, Text, Texts, Word};
use crate::arguments::{Arguments, Parameter};

pub struct Tool {
    pub name: &'static str,
    description: &'static str,
    pub parameters: &'static [Parameter],
    required: &'static [&'static str],
    pub query: fn(&Arguments) -> Result<Query, Failure>,
}

const PATH: Parameter =
    Parameter("path", Text, "Workspace folder (default: the server's). A subfolder narrows the answer.");
const ACTIONS: &[&str] = &["status", "index", "map", "doctor", "wiring", "daemon"];

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "fuse_workspace",
        description: "The workspace's state. status: how far it is indexed. index: wait until it is. map: its \
            projects, routes and types. doctor: what is missing for exact answers, and the remedy. wiring: faults that \
            compile but fail at run time, and each application's wiring. daemon: the shared service.",
        parameters: &[
            Parameter("action", Word(ACTIONS), "Default status."),
            Parameter("detail", Word(&["all", "symbols", "routes"]), "For map."),
            Parameter("maxRows", Count, "For map and wiring."),
            Parameter("refresh", Flag, "For doctor: load every project again."),
            PATH,
        ],
        required: &[],
        query: workspace,
    },
    Tool {
        name: "fuse_find",
        description: "Find code as path:line rows. symbol: a type or member (Foo, Ns.Foo, Foo.Bar(int)). path: files. \
            text: literal text, like grep. service: the implementation that dependency injection runs for a type, \
            and the line that registers it. request: a message's handlers and senders. route: the handler of \
            'GET /api/x/1' or a template. config: a section's options type and settings lines. neighbors: a symbol's \
            edges. signatures: a type's API, also from packages. flow: what runs, in order, from a route, request or \
            method.",
        parameters: &[
            Parameter("query", Text, ""),
            Parameter(
                "kind",
                Word(&[
                    "all",
                    "symbol",
                    "path",
                    "text",
                    "service",
                    "request",
                    "route",
                    "config",
                    "neighbors",
                    "signatures",
                    "flow",
                ]),
                "Default all.",
            ),
            Parameter("limit", Count, "Most rows; 0 for all."),
            PATH,
        ],
        required: &["query"],
        query: find,
    },
    Tool {
        name: "fuse_context",
        description: "The source of some seeds, verbatim with line ranges, and outlines of the code that they use or \
            that uses them, within a token budget. Cheaper than reading files.",
        parameters: &[
            Parameter("seeds", Texts, "Types or members."),
            Parameter("files", Texts, ""),
            Parameter("services", Texts, "Injected types; brings what runs for them."),
            Parameter("requests", Texts, ""),
            Parameter("routes", Texts, ""),
            Parameter("configs", Texts, "Configuration sections."),
            Parameter("depth", Count, "Edges to follow; default 2."),
            Parameter("maxTokens", Count, "Default 20000; 0 for no limit."),
            Parameter("format", Word(&["xml", "markdown", "json"]), ""),
            PATH,
        ],
        required: &[],
        query: context,
    },
    Tool {
        name: "fuse_check",
        description: "Compile proposed content with the real compiler, in every project that it can break, without \
            writing it. Lists the errors that it introduces. Says clean only when sure; otherwise abstains and \
            names what is missing.",
        parameters: &[
            Parameter("file", Text, "The file to replace or create."),
            Parameter("content", Text, "Its whole new text."),
            Parameter("analyzers", Flag, "Default true."),
            PATH,
        ],
        required: &["file", "content"],
        query: check,
    },
    Tool {
        name: "fuse_impact",
        description: "What a change to a type or member can reach: its callers, implementers and consumers, the routes \
            and tests that lead to it, and whether it is public API.",
        parameters: &[
            Parameter("symbol", Text, ""),
            Parameter("limit", Count, "Most rows; default 50."),
            Parameter("depth", Count, "Callers deep; default 1."),
            PATH,
        ],
        required: &["symbol"],
        query: impact,
    },
];

impl Tool {
    pub fn describe(&self) -> rmcp::model::Tool {
        let properties: JsonObject = self.parameters.iter().map(|each| (each.0.to_owned(), each.schema())).collect();
        let mut schema =
            JsonObject::from_iter([("type".into(), json!("object")), ("properties".into(), properties.into())]);
        if !self.required.is_empty() {
            schema.insert("required".into(), json!(self.required));
        }
        let annotations = ToolAnnotations::new().read_only(true).destructive(false).idempotent(true).open_world(false);
        rmcp::model::Tool::new(self.name, self.description, schema).with_annotations(annotations)
    }
}

fn workspace(given: &Arguments) -> Result<Query, Failure> {
    Ok(match given.text("action")?.to_lowercase().as_str() {
        "" | "status" => Query::Status(proto::Status {}),
        "index" => Query::Index(proto::Index::default()),
        "map" => Query::Map(proto::Map { detail: given.text("detail")?, max_rows: given.count("maxRows")? }),
        "doctor" => Query::Doctor(proto::Doctor { refresh: given.flag("refresh", false)? }),
        "wiring" => Query::Wiring(proto::Wiring { format: String::new(), limit: given.count("maxRows")? }),
        "daemon" => Query::DaemonStatus(proto::DaemonStatus {}),
        other => return Err(Failure::validation(format!("unknown action `{other}`; use {}", ACTIONS.join(", ")))),
    })
}

fn find(given: &Arguments) -> Result<Query, Failure> {
    Ok(Query::Find(proto::Find {
        query: given.text("query")?,
        kind: given.text("kind")?,
        limit: given.count("limit")?,
    }))
}

fn context(given: &Arguments) -> Result<Query, Failure> {
    Ok(Query::Context(proto::Context {
        seeds: given.texts("seeds")?,
        files: given.texts("files")?,
        services: given.texts("services")?,
        requests: given.texts("requests")?,
        routes: given.texts("routes")?,
        configs: given.texts("configs")?,
        depth: given.count("depth")?,
        max_tokens: given.count("maxTokens")?,
        format: given.text("format")?,
        plan_only: false,
    }))
}

fn check(given: &Arguments) -> Result<Query, Failure> {
    let edit =
        proto::Edit { file: given.text("file")?, content: given.optional_text("content")?.map(String::into_bytes) };
    Ok(Query::Check(proto::Check { edits: vec![edit], skip_analyzers: !given.flag("analyzers", true)? }))
}

fn impact(given: &Arguments) -> Result<Query, Failure> {
    Ok(Query::Impact(proto::Impact {
        symbol: given.text("symbol")?,
        limit: given.count("limit")?,
        depth: given.count("depth")?,
    }))
}
