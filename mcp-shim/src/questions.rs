//! The question for the daemon that each tool's arguments make.

use fuse_client::proto::question::Query;
use fuse_client::proto::{self, Failure};

use crate::arguments::Arguments;

pub const ACTIONS: &[&str] = &["status", "index", "map", "doctor", "wiring", "apply", "reset-session", "daemon"];

pub fn workspace(given: &Arguments) -> Result<Query, Failure> {
    Ok(match given.text("action")?.as_str() {
        "" | "status" => Query::Status(proto::Status {}),
        "index" => Query::Index(proto::Index::default()),
        "map" => Query::Map(proto::Map { detail: given.text("detail")?, max_rows: given.count("maxRows")? }),
        "doctor" => Query::Doctor(proto::Doctor { refresh: given.flag("refresh", false)? }),
        "wiring" => Query::Wiring(proto::Wiring { format: String::new(), limit: given.count("maxRows")? }),
        "apply" => Query::Apply(proto::Apply {
            edit: edit(given)?,
            edit_id: given.text("editId")?,
            expected_hash: given.text("expectedHash")?,
            write: given.flag("write", false)?,
        }),
        "reset-session" => {
            let session = Some(given.text("sessionId")?).filter(|id| !id.is_empty());
            Query::Sessions(proto::Sessions {
                session: session.ok_or_else(|| Failure::validation("give the sessionId to reset"))?,
                reset: true,
            })
        }
        "daemon" => Query::DaemonStatus(proto::DaemonStatus {}),
        other => return Err(Failure::validation(format!("unknown action `{other}`; use {}", ACTIONS.join(", ")))),
    })
}

pub fn find(given: &Arguments) -> Result<Query, Failure> {
    Ok(Query::Find(proto::Find {
        query: given.text("query")?,
        kind: given.text("kind")?,
        strict: given.flag("strict", false)?,
        all_workspaces: given.flag("allWorkspaces", false)?,
        limit: given.count("limit")?,
    }))
}

pub fn context(given: &Arguments) -> Result<Query, Failure> {
    Ok(Query::Context(proto::Context {
        task: given.text("task")?,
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
        session: given.text("sessionId")?,
        resend: given.flag("resend", false)?,
    }))
}

pub fn review(given: &Arguments) -> Result<Query, Failure> {
    let presentation = proto::Presentation {
        max_tokens: given.count("maxTokens")?,
        format: given.text("format")?,
        plan_only: false,
        session: given.text("sessionId")?,
        resend: given.flag("resend", false)?,
    };
    Ok(Query::Review(proto::Review {
        changed_since: given.text("changedSince")?,
        presentation: Some(presentation),
        skip_tests: !given.flag("includeTests", true)?,
        max_changed_files: given.count("maxChangedFiles")?,
        handoff: given.flag("handoff", false)?,
        check_session: given.text("checkSession")?,
        explain: false,
    }))
}

pub fn reduce(given: &Arguments) -> Result<Query, Failure> {
    Ok(Query::Reduce(proto::Reduce {
        files: given.texts("files")?,
        content: given.optional_text("content")?.filter(|content| !content.is_empty()).map(String::into_bytes),
        extension: given.text("extension")?,
        level: given.text("level")?,
        max_tokens: given.count("maxTokens")?,
    }))
}

fn edit(given: &Arguments) -> Result<Option<proto::Edit>, Failure> {
    let (file, content) = (given.text("file")?, given.optional_text("content")?);
    let is_given = !file.is_empty() || content.as_ref().is_some_and(|content| !content.is_empty());
    Ok(is_given.then(|| proto::Edit { file, content: content.map(String::into_bytes) }))
}

pub fn check(given: &Arguments) -> Result<Query, Failure> {
    let check = proto::Check {
        edits: edit(given)?.into_iter().collect(),
        edits_json: Some(given.json("edits")).filter(|json| json != b"[]").unwrap_or_default(),
        edit_id: given.text("editId")?,
        grade: given.text("grade")?,
        skip_analyzers: !given.flag("analyzers", true)?,
        limit: given.count("limit")?,
    };
    let mut delta = proto::Delta {
        session: given.text("session")?,
        full: given.flag("full", false)?,
        mark_green: given.flag("markGreen", false)?,
        ..proto::Delta::default()
    };
    if !check.edits.is_empty() || !check.edits_json.is_empty() || !check.edit_id.is_empty() {
        return Ok(Query::Check(check));
    }
    delta.gate = delta.session.is_empty() && !delta.mark_green && !delta.full;
    Ok(Query::Delta(proto::Delta { limit: check.limit, grade: check.grade, ..delta }))
}

pub fn test(given: &Arguments) -> Result<Query, Failure> {
    Ok(Query::Test(proto::Test {
        candidates_json: given.json("candidates"),
        max_candidates: given.count("maxCandidates")?,
        symbol: given.text("symbol")?,
        changed_since: given.text("changedSince")?,
        select_only: given.flag("selectOnly", false)?,
        limit: given.count("limit")?,
    }))
}

pub fn refactor(given: &Arguments) -> Result<Query, Failure> {
    Ok(Query::Refactor(proto::Refactor {
        operation: given.text("operation")?,
        symbol: given.text("symbol")?,
        containing_type: given.text("containingType")?,
        new_name: given.text("newName")?,
        parameter_type: given.text("parameterType")?,
        parameter_name: given.text("parameterName")?,
        argument: given.text("argument")?,
        diagnostic_id: given.text("diagnosticId")?,
        file: given.text("file")?,
        accept_unfollowed: given.flag("acceptUnfollowed", false)?,
        new_order: String::from_utf8_lossy(&given.json("newOrder")).into_owned(),
    }))
}

pub fn impact(given: &Arguments) -> Result<Query, Failure> {
    let package = given.text("package")?;
    if !package.is_empty() {
        let (from_version, to_version) = (given.text("fromVersion")?, given.text("toVersion")?);
        return Ok(Query::Upgrade(proto::Upgrade { package, from_version, to_version, limit: given.count("limit")? }));
    }
    Ok(Query::Impact(proto::Impact {
        symbol: given.text("symbol")?,
        limit: given.count("limit")?,
        depth: given.count("depth")?,
    }))
}
