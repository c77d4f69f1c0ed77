//! Turns a command into the daemon's question.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use fuse_proto::question::Query as Wire;
use fuse_proto::{self as proto, Failure, MAX_QUESTION_BYTES};

use super::arguments::{Content, Presentation, Query, Session, Subject};

/// The path that the command names, and its query.
pub fn of(query: Query) -> Result<(Option<String>, Wire), Failure> {
    Ok(match query {
        Query::Index { place, force, syntax_only } => (place.path, Wire::Index(proto::Index { force, syntax_only })),
        Query::Status(place) => (place.path, Wire::Status(proto::Status {})),
        Query::Doctor { place, refresh } => (place.path, Wire::Doctor(proto::Doctor { refresh })),
        Query::Map { place, detail, max_rows } => {
            (place.path, Wire::Map(proto::Map { detail: detail.unwrap_or_default(), max_rows }))
        }
        Query::Find { query, path, kind, limit, all_workspaces } => (
            path,
            Wire::Find(proto::Find { query, kind: kind.unwrap_or_default(), limit, strict: false, all_workspaces }),
        ),
        Query::Localize { place, task, strict, max_candidates, without, explain } => {
            (place.path, Wire::Localize(proto::Localize { task, strict, max_candidates, without, explain }))
        }
        Query::Resolve { place, subject, limit } => (place.path, Wire::Resolve(resolve(subject, limit))),
        Query::Impact { package: Some(package), from_version, to_version, path, limit, .. } => {
            let (from_version, to_version) = (from_version.unwrap_or_default(), to_version.unwrap_or_default());
            (path, Wire::Upgrade(proto::Upgrade { package, from_version, to_version, limit }))
        }
        Query::Impact { symbol, path, limit, depth, .. } => {
            (path, Wire::Impact(proto::Impact { symbol: symbol.unwrap_or_default(), limit, depth }))
        }
        Query::Wiring { place, format, limit } => {
            (place.path, Wire::Wiring(proto::Wiring { format: format.unwrap_or_default(), limit }))
        }
        Query::Context(context) => (
            context.place.path,
            Wire::Context(proto::Context {
                seeds: context.seeds,
                files: context.files,
                services: context.services,
                requests: context.requests,
                routes: context.routes,
                configs: context.configs,
                task: context.task.unwrap_or_default(),
                depth: context.depth,
                max_tokens: context.presentation.max_tokens,
                format: context.presentation.format.unwrap_or_default(),
                plan_only: context.presentation.plan_only,
                session: context.presentation.session.unwrap_or_default(),
                resend: context.presentation.resend,
            }),
        ),
        Query::Review(review) => {
            let Presentation { max_tokens, format, plan_only, session, resend } = review.presentation;
            let (format, session) = (format.unwrap_or_default(), session.unwrap_or_default());
            let wanted = proto::Review {
                changed_since: review.changed_since.unwrap_or_default(),
                presentation: Some(proto::Presentation { max_tokens, format, plan_only, session, resend }),
                skip_tests: !review.include_tests,
                max_changed_files: review.max_changed_files,
                handoff: review.handoff,
                check_session: review.check_session.unwrap_or_default(),
                explain: review.explain,
            };
            (review.place.path, Wire::Review(wanted))
        }
        Query::Reduce { mut files, extension, level, max_tokens } => {
            let content = files.extract_if(.., |file| file == "-").last().map(|_| read(Path::new("-"))).transpose()?;
            (
                None,
                Wire::Reduce(proto::Reduce {
                    files,
                    content,
                    extension: extension.unwrap_or_default(),
                    level: level.unwrap_or_default(),
                    max_tokens,
                }),
            )
        }
        Query::Session(Session::List(place)) => (place.path, Wire::Sessions(proto::Sessions::default())),
        Query::Session(Session::Reset { id, session, path }) => {
            (path, Wire::Sessions(proto::Sessions { session: id.or(session).unwrap_or_default(), reset: true }))
        }
        Query::Check(check) if check.content.file.is_none() && check.edits.is_none() && check.edit_id.is_none() => (
            check.place.path,
            Wire::Delta(proto::Delta {
                session: check.session.unwrap_or_default(),
                full: check.full,
                mark_green: check.mark_green,
                gate: !check.delta,
                limit: check.limit,
                grade: check.grade.unwrap_or_default(),
            }),
        ),
        Query::Check(check) => (
            check.place.path,
            Wire::Check(proto::Check {
                edits: edit(check.content)?.into_iter().collect(),
                edits_json: check.edits.map(|file| read(&file)).transpose()?.unwrap_or_default(),
                edit_id: check.edit_id.unwrap_or_default(),
                grade: check.grade.unwrap_or_default(),
                skip_analyzers: check.no_analyzers,
                limit: check.limit,
            }),
        ),
        Query::Gate { place, session } => (
            place.path,
            Wire::Delta(proto::Delta { session: session.unwrap_or_default(), gate: true, ..Default::default() }),
        ),
        Query::Apply(apply) => (
            apply.place.path,
            Wire::Apply(proto::Apply {
                edit: edit(apply.content)?,
                edit_id: apply.edit_id.unwrap_or_default(),
                expected_hash: apply.expected_hash.unwrap_or_default(),
                write: apply.write,
            }),
        ),
        Query::Test(test) => (
            test.path,
            Wire::Test(proto::Test {
                // An empty file must not be taken for no candidates.
                candidates_json: test
                    .candidates
                    .map(|file| read(&file).map(|json| if json.is_empty() { b"[]".to_vec() } else { json }))
                    .transpose()?
                    .unwrap_or_default(),
                max_candidates: test.max_candidates,
                symbol: test.symbol.unwrap_or_default(),
                changed_since: test.changed_since.unwrap_or_default(),
                select_only: test.select_only,
                limit: test.limit,
            }),
        ),
        Query::Refactor(refactor) => (
            refactor.path,
            Wire::Refactor(proto::Refactor {
                operation: refactor.operation,
                symbol: refactor.symbol.unwrap_or_default(),
                containing_type: refactor.containing_type.unwrap_or_default(),
                new_name: refactor.new_name.unwrap_or_default(),
                parameter_type: refactor.parameter_type.unwrap_or_default(),
                parameter_name: refactor.parameter_name.unwrap_or_default(),
                argument: refactor.argument.unwrap_or_default(),
                new_order: refactor.new_order.unwrap_or_default(),
                diagnostic_id: refactor.diagnostic_id.unwrap_or_default(),
                file: refactor.file.unwrap_or_default(),
                accept_unfollowed: refactor.accept_unfollowed,
            }),
        ),
    })
}

fn edit(given: Content) -> Result<Option<proto::Edit>, Failure> {
    given
        .file
        .zip(given.content_file)
        .map(|(file, source)| Ok(proto::Edit { file, content: Some(read(&source)?) }))
        .transpose()
}

fn resolve(subject: Subject, limit: Option<u32>) -> proto::Resolve {
    [
        ("service", subject.service),
        ("request", subject.request),
        ("route", subject.route),
        ("config", subject.config),
        ("symbol", subject.symbol),
    ]
    .into_iter()
    .find_map(|(kind, query)| Some(proto::Resolve { kind: kind.to_owned(), query: query?, limit }))
    .unwrap_or_default()
}

/// Reads a file, or standard input for `-`; just past the limit is enough to be refused.
fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    let read_from = |source: &mut dyn Read| {
        let mut content = Vec::new();
        source.take(MAX_QUESTION_BYTES as u64 + 1).read_to_end(&mut content).map(|_| content)
    };
    let content = if path == Path::new("-") {
        read_from(&mut io::stdin())
    } else {
        File::open(path).and_then(|mut file| read_from(&mut file))
    };
    content.map_err(|error| Failure::validation(format!("{} cannot be read: {error}", path.display())))
}
