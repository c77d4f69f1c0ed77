//! What `dotnet build` prints, and the report that `dotnet test` writes.
#![no_main]

use fuse_server::diagnostics::Diagnostic;
use fuse_server::{diagnostics_in, trx};

fn read(printed: &str) -> Vec<Diagnostic> {
    diagnostics_in(printed, "Top.csproj").into_iter().map(|(_, diagnostic)| diagnostic).collect()
}

fn build(printed: &str) {
    let found = read(printed);
    assert!(found.len() <= printed.lines().count());
    assert!(found.iter().all(|each| !each.id.is_empty() && !each.path.is_empty() && !each.path.contains('\\')));
    assert_eq!(read(&format!("{printed}\n{printed}\n")).len(), found.len(), "said twice");
    let has_error = |text: &str| read(text).iter().any(|each| each.is_error());
    assert_eq!(has_error(printed), printed.lines().any(has_error), "no line hides another's error");

    // A message quotes source, so it can hold anything, and must not change what its line reports.
    let message = printed.lines().next().unwrap_or_default();
    let line = format!("A/a.cs(3,14): error CS1029: #error: '{message}' [A/A.csproj]");
    let [only] = &read(&line)[..] else { panic!("not one diagnostic") };
    assert_eq!((&*only.path, only.line, only.column, &*only.id, only.is_error()), ("A/a.cs", 3, 14, "CS1029", true));
}

fn tests(xml: &str) {
    let report = trx::read(xml, str::to_owned);
    assert!(report.results.len() <= xml.matches("UnitTestResult").count());
    assert!(roxmltree::Document::parse(xml).is_ok() || (report.abort.is_some() && report.results.is_empty()));
    assert!(report.results.iter().all(|each| each.thrown_at.is_none() || each.thrown_at != each.at));
}

libfuzzer_sys::fuzz_target!(|text: &str| if text.starts_with('<') { tests(text) } else { build(text) });
