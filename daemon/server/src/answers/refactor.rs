//! `refactor`: a diff that the compiler has verified, or the reason why there is none.

use fuse_engine::WiredGraph;
use fuse_engine::edits::{Site, Subject, message_namesakes, textual_mentions, unified_diff};
use fuse_engine::paths::is_within;
use fuse_engine::projects::Missing;
use fuse_engine::query::{Answer as Renderable, Asker, choose, count};
use fuse_engine::search::SymbolQuery;
use fuse_engine::snapshot::Snapshot;
use fuse_engine::source::decode;
use fuse_proto::{self as proto, Answer, Failure, Outcome};
use serde::Serialize;
use tokio::task::block_in_place;

use super::{Request, refusal};
use crate::editing::Draft;
use crate::host::protocol::{Refactor, Refactored};

const MOST_ROWS: usize = 15;
const MOST_LINES_IN_A_ROW: usize = 20;
const BYTE_ORDER_MARK: &str = "\u{FEFF}";
/// A model applies a diff by its id, and need not read all of it.
const MAX_TOOL_DIFF_BYTES: usize = 8_000;

#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "lowercase")]
enum Judgement {
    Clean,
    Refused,
    #[default]
    Unknown,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Refactoring {
    verdict: Judgement,
    reason: Option<String>,
    /// Those that a refusal is about.
    sites: Vec<Site>,
    edit_id: Option<String>,
    files: Vec<String>,
    diff: String,
    unfollowed: Vec<Site>,
    without_token: Vec<Site>,
    missing: Vec<Missing>,
}

pub async fn answer(request: &Request, wanted: &proto::Refactor) -> Result<Answer, Failure> {
    let operations: Vec<_> = proto::words::OPERATIONS.iter().map(|word| (*word, *word)).collect();
    let operation = choose("operation", &wanted.operation, &operations).map_err(refusal)?;
    let snapshot = request.snapshot().await?;
    let file = if wanted.file.is_empty() { String::new() } else { request.place.file(&wanted.file)? };
    let (name, outcome) = match block_in_place(|| subject(request, &snapshot, operation, wanted, &file))? {
        Err(sites) => {
            let remedy = if makes_file(operation) {
                "give its folder as the path"
            } else {
                "add its parameter types or its file"
            };
            let reason = format!("{} is ambiguous; qualify it, or {remedy}", wanted.symbol);
            (String::new(), Ok(Refactored::refused(reason, sites)))
        }
        Ok(subject @ Subject { called_as: Some(role), .. }) if operation == "safe-delete" => {
            let reason = format!("it is {role}, which runs without being named");
            (String::new(), Ok(Refactored::refused(reason, vec![site_of(&snapshot, &subject, "declares it")])))
        }
        Ok(subject) => {
            let asked = Refactor {
                operation,
                path: &subject.path,
                offset: subject.offset,
                name: &subject.name,
                new_name: wanted.new_name.trim(),
                parameter_type: wanted.parameter_type.trim(),
                parameter_name: wanted.parameter_name.trim(),
                argument: wanted.argument.trim(),
                new_order: &wanted.new_order,
                diagnostic_id: &wanted.diagnostic_id,
                file: &file,
            };
            let mut done =
                request.workspace.compiler.refactor(snapshot.index(), &request.caller.toolchain, &asked).await;
            if let Ok(done) = &mut done
                && operation == "rename"
                && asked.parameter_name.is_empty()
            {
                let namesakes = || snapshot.query(|graph| message_namesakes(graph, &subject.path, &subject.name));
                done.unfollowed.extend(block_in_place(namesakes));
            }
            let role = subject.called_as.filter(|role| *role != "a test" && !makes_file(operation));
            if let Some((done, role)) = done.as_mut().ok().zip(role) {
                let note = format!("it is {role}, and a framework may go by its name or its parameters");
                done.unfollowed.push(site_of(&snapshot, &subject, &note));
            }
            (
                if operation == "rename" && !asked.parameter_name.is_empty() {
                    asked.parameter_name.to_owned()
                } else {
                    subject.name
                },
                done,
            )
        }
    };
    let (answer, outcome) = match outcome {
        Err(missing) => (Refactoring { missing: vec![missing], ..Refactoring::default() }, Outcome::Abstained),
        Ok(Refactored { refusal: Some(cause), is_invalid: true, .. }) => return Err(Failure::validation(cause)),
        Ok(Refactored { refusal: reason @ Some(_), sites, .. }) => {
            (Refactoring { verdict: Judgement::Refused, reason, sites, ..Refactoring::default() }, Outcome::Negative)
        }
        Ok(done) => {
            let is_named_in_text = !makes_file(operation) && operation != "apply-codefix";
            (
                block_in_place(|| verified(request, &snapshot, done, is_named_in_text.then_some(&name)))?,
                Outcome::Answered,
            )
        }
    };
    Ok(request.reply(&answer, outcome))
}

/// These take a type, and their `file` is the one to write.
fn makes_file(operation: &str) -> bool {
    matches!(operation, "move-type" | "extract-interface")
}

fn site_of(snapshot: &Snapshot, subject: &Subject, note: &str) -> Site {
    let text = snapshot.index().file(&subject.path).map(|file| file.text());
    Site::new(&subject.path, text.map_or(1, |text| text.line_at(text.offset_of_utf16(subject.offset))), note)
}

fn subject(
    request: &Request,
    snapshot: &Snapshot,
    operation: &str,
    wanted: &proto::Refactor,
    file: &str,
) -> Result<Result<Subject, Vec<Site>>, Failure> {
    if operation == "apply-codefix" {
        let is_whole = !file.is_empty() && !wanted.diagnostic_id.trim().is_empty();
        let whole_file = Subject { path: file.to_owned(), offset: 0, name: String::new(), called_as: None };
        return is_whole
            .then_some(Ok(whole_file))
            .ok_or_else(|| Failure::validation("apply-codefix needs a file and a diagnostic's id"));
    }
    let name = [wanted.containing_type.trim(), wanted.symbol.trim()].join(".").trim_start_matches('.').to_owned();
    let within = if file.is_empty() || makes_file(operation) { &request.asker.folder } else { file };
    let find = |graph: &WiredGraph| {
        let found = Subject::named(graph, within, &name)?;
        if found.is_ok() || !makes_file(operation) {
            return Ok(found);
        }
        // A property is often named after its type, but cannot be meant here.
        let mut types = SymbolQuery::parse(&name).resolve(graph, within);
        types.retain(|symbol| symbol.kind().is_type() && is_within(&symbol.file.path, within));
        match types[..] {
            [only] => Subject::named(graph, &only.file.path, &only.qualified_name()),
            _ => Ok(found),
        }
    };
    snapshot.query(find).map_err(refusal)
}

fn verified(
    request: &Request,
    snapshot: &Snapshot,
    mut done: Refactored,
    name: Option<&String>,
) -> Result<Refactoring, Failure> {
    let mut draft = Draft::default();
    for file in done.files {
        let path = request.place.file(&request.place.root.join(&file.path).to_string_lossy())?;
        draft.set(&request.place, &path, file.text)?;
    }
    draft.files.iter().try_for_each(|(path, file)| file.confirm(path, snapshot.index()))?;
    // A new file is made from an old one, and is saved as that is.
    let mut originals = draft.files.values().filter_map(|file| file.original.as_deref());
    if originals.any(|bytes| bytes.starts_with(BYTE_ORDER_MARK.as_bytes())) {
        let created = draft.files.values_mut().filter(|file| file.original.is_none());
        created.filter_map(|file| file.text.as_mut()).for_each(|text| text.insert_str(0, BYTE_ORDER_MARK));
    }
    done.unfollowed.extend(name.into_iter().flat_map(|name| textual_mentions(&draft.over(snapshot.index()), name)));
    Ok(Refactoring {
        verdict: Judgement::Clean,
        edit_id: Some(request.keep(&draft)?),
        diff: diff_of(&draft)?,
        files: draft.files.into_keys().collect(),
        unfollowed: done.unfollowed,
        without_token: done.without_token,
        ..Refactoring::default()
    })
}

fn diff_of(draft: &Draft) -> Result<String, Failure> {
    let files = draft.files.iter().map(|(path, file)| Ok((path, file.original.as_deref(), file.bytes(path)?)));
    let files: Vec<_> = files.collect::<Result<_, Failure>>()?;
    // A file that only moves need not be spelt out twice.
    if let [(from, Some(old), None), (to, None, Some(new))] | [(to, None, Some(new)), (from, Some(old), None)] =
        &files[..]
        && old == new
        && ![from, to].iter().any(|path| path.contains(['"', '\\', '\t', '\n']))
    {
        return Ok(format!("diff --git a/{from} b/{to}\nrename from {from}\nrename to {to}\n"));
    }
    // `git apply` needs the byte order mark that decoding drops.
    let exact = |bytes: &[u8]| std::str::from_utf8(bytes).map_or_else(|_| decode(bytes), str::to_owned);
    let diffs = files
        .iter()
        .map(|(path, old, new)| unified_diff(path, old.map(exact).as_deref(), new.as_deref().map(exact).as_deref()));
    Ok(diffs.collect())
}

/// Neighbours in one file with one note share a row.
fn rows(label: &str, sites: &[Site]) -> Vec<String> {
    let alike = sites.chunk_by(|a, b| a.path == b.path && a.note == b.note);
    let shown: Vec<_> = alike.flat_map(|alike| alike.chunks(MOST_LINES_IN_A_ROW)).take(MOST_ROWS).collect();
    let left_out = sites.len() - shown.iter().map(|row| row.len()).sum::<usize>();
    let row = |row: &&[Site]| {
        let mut lines: Vec<_> = row.iter().map(|site| site.line.to_string()).collect();
        lines.dedup();
        format!("{label}{}:{} {}", row[0].path, lines.join(","), row[0].note)
    };
    shown.iter().map(row).chain((left_out > 0).then(|| format!("{label}and {left_out} more"))).collect()
}

impl Renderable for Refactoring {
    fn text(&self, asker: &Asker) -> String {
        let mut lines = vec![match (&self.edit_id, &self.reason) {
            (Some(id), _) => format!("clean: {}, no new diagnostic; editId {id}", count(self.files.len(), "file")),
            (_, Some(reason)) => format!("refused: {reason}"),
            _ => format!("unknown: {}", self.missing.first().map(ToString::to_string).unwrap_or_default()),
        }];
        lines.extend(
            [
                rows("", &self.sites),
                rows("not followed: ", &self.unfollowed),
                rows("no token in scope: ", &self.without_token),
            ]
            .concat(),
        );
        let most =
            if asker.is_tool_call { self.diff.floor_char_boundary(MAX_TOOL_DIFF_BYTES) } else { self.diff.len() };
        let (shown, rest) =
            self.diff[..most].rsplit_once('\n').map_or(("", ""), |(shown, _)| (shown, &self.diff[shown.len() + 1..]));
        lines.extend((!shown.is_empty()).then(|| shown.to_owned()));
        lines.extend(
            (!rest.is_empty()).then(|| {
                format!("{} more lines of the diff are left out; apply writes all of it", rest.lines().count())
            }),
        );
        lines.join("\n")
    }
}
