//! Runs a built assembly's tests with `dotnet test`, where we cannot start its test process ourselves.

use std::path::Path;
use std::{fs, io};

use fuse_files::encoding::decode;

use super::conversation::Listener;
use super::filters::Filter;
use super::process::Ended;
use super::trx;
use crate::building::{BuiltTarget, Dotnet};

/// Relative, since the path goes through MSBuild; and in `obj`, which no project compiles.
const RESULTS: &str = "obj/fuse-results";

pub async fn run(
    dotnet: &Dotnet<'_>,
    target: &BuiltTarget,
    filter: Option<&Filter>,
    listener: &mut Listener<'_>,
) -> io::Result<Ended> {
    let project = target.project();
    let folder = project.parent().unwrap_or(Path::new("."));
    let file = format!("./{}", project.file_name().unwrap_or_default().display());
    let results = format!("{RESULTS}/{}", target.framework());
    let _ = fs::remove_dir_all(folder.join(&results));
    let mut arguments =
        vec!["test", &file, "--no-build", "-nodeReuse:false", "--logger", "trx", "--results-directory", &results];
    if !target.framework().is_empty() {
        arguments.extend(["--framework", target.framework()]);
    }
    arguments.extend(filter.and_then(Filter::expression).into_iter().flat_map(|expression| ["--filter", expression]));
    let ran = dotnet.run(folder, &arguments).await?;
    let files = fs::read_dir(folder.join(&results)).into_iter().flatten().flatten().map(|entry| entry.path());
    for file in files.filter(|file| file.extension().is_some_and(|extension| extension == "trx")) {
        let read = trx::read(&decode(&fs::read(file)?), listener.unmirrored);
        let report = &mut listener.report;
        report.results.extend(read.results);
        report.errors.extend(read.errors);
        report.abort = report.abort.take().or(read.abort);
    }
    let is_explained = ran.code == Some(0) || listener.report.results.iter().any(|result| result.outcome.is_failure());
    let lines: Vec<_> = ran.output.lines().filter(|line| !line.trim().is_empty()).collect();
    Ok(Ended {
        fault: (!is_explained).then(|| "dotnet test failed, though no test did".to_owned()),
        code: ran.code,
        output: lines[lines.len().saturating_sub(4)..].join("\n"),
        hits: None,
    })
}
