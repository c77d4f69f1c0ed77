//! The resources under `fuse://`. Each is a tool call by another name.

use percent_encoding::percent_decode_str;
use rmcp::model::{JsonObject, Resource, ResourceTemplate};

const SCHEME: &str = "fuse://";
const PLAIN: &str = "text/plain";

struct Kind {
    name: &'static str,
    description: &'static str,
    tool: &'static str,
    fixed: &'static [(&'static str, &'static str)],
    /// What the rest of the URI is called, and the tool's parameter that takes it.
    variable: Option<(&'static str, &'static str)>,
}

const KINDS: &[Kind] = &[
    Kind {
        name: "status",
        description: "How far the workspace is indexed.",
        tool: "fuse_workspace",
        fixed: &[("action", "status")],
        variable: None,
    },
    Kind {
        name: "map",
        description: "The projects, routes and types.",
        tool: "fuse_workspace",
        fixed: &[("action", "map")],
        variable: None,
    },
    Kind {
        name: "review",
        description: "The changes that are not committed, and what depends on them.",
        tool: "fuse_review",
        fixed: &[],
        variable: None,
    },
    Kind {
        name: "localize",
        description: "The files that a task is about.",
        tool: "fuse_find",
        fixed: &[("kind", "task")],
        variable: Some(("task", "query")),
    },
    Kind {
        name: "context",
        description: "The source of a type or member, and outlines of the code around it.",
        tool: "fuse_context",
        fixed: &[],
        variable: Some(("seed", "seeds")),
    },
    Kind {
        name: "review",
        description: "The changes since a git ref, and what depends on them.",
        tool: "fuse_review",
        fixed: &[],
        variable: Some(("changedSince", "changedSince")),
    },
];

pub fn resources() -> Vec<Resource> {
    let resource = |kind: &Kind| {
        Resource::new(format!("{SCHEME}{}", kind.name), kind.name)
            .with_description(kind.description)
            .with_mime_type(PLAIN)
    };
    KINDS.iter().filter(|kind| kind.variable.is_none()).map(resource).collect()
}

pub fn templates() -> Vec<ResourceTemplate> {
    let template = |kind: &Kind| {
        let uri = format!("{SCHEME}{}/{{{}}}", kind.name, kind.variable?.0);
        Some(ResourceTemplate::new(uri, kind.name).with_description(kind.description).with_mime_type(PLAIN))
    };
    KINDS.iter().filter_map(template).collect()
}

/// The tool and the arguments that a URI stands for.
pub fn call_for(uri: &str) -> Option<(&'static str, JsonObject)> {
    let path = uri.strip_prefix(SCHEME)?;
    let (name, rest) = path.split_once('/').unwrap_or((path, ""));
    let kind =
        KINDS.iter().find(|kind| kind.name.eq_ignore_ascii_case(name) && kind.variable.is_none() == rest.is_empty())?;
    let value = percent_decode_str(rest).decode_utf8().ok()?;
    let arguments = kind.fixed.iter().copied().chain(kind.variable.map(|(_, parameter)| (parameter, &*value)));
    Some((kind.tool, arguments.map(|(name, value)| (name.to_owned(), value.into())).collect()))
}
