//! What `dotnet build` prints, and the report that `dotnet test` writes.
#![no_main]

#[path = "../../daemon/server/src/findings.rs"]
pub mod findings;
#[path = "../../daemon/server/src/building/output.rs"]
mod output;
#[path = "../../daemon/server/src/testing/trx.rs"]
mod trx;

fn findings_in(printed: &str) -> Vec<findings::Finding> {
    output::findings(printed, "Top.csproj").into_iter().map(|(_, finding)| finding).collect()
}

fn build(printed: &str) {
    let found = findings_in(printed);
    assert!(found.len() <= printed.lines().count());
    assert!(found.iter().all(|each| !each.id.is_empty() && !each.path.is_empty() && !each.path.contains('\\')));
    assert_eq!(findings_in(&format!("{printed}\n{printed}\n")).len(), found.len(), "said twice");
    let has_error = |text: &str| findings_in(text).iter().any(|each| each.is_error());
    assert_eq!(has_error(printed), printed.lines().any(has_error), "no line hides another's error");

    // A message quotes source, so it can hold anything, and must not change what its line reports.
    let message = printed.lines().next().unwrap_or_default();
    let line = format!("A/a.cs(3,14): error CS1029: #error: '{message}' [A/A.csproj]");
    let [only] = &findings_in(&line)[..] else { panic!("not one finding") };
    assert_eq!((&*only.path, only.line, only.column, &*only.id, only.is_error()), ("A/a.cs", 3, 14, "CS1029", true));
}

fn tests(xml: &str) {
    let report = trx::read(xml, str::to_owned);
    assert!(report.results.len() <= xml.matches("UnitTestResult").count());
    assert!(roxmltree::Document::parse(xml).is_ok() || (report.abort.is_some() && report.results.is_empty()));
    assert!(report.results.iter().all(|each| each.thrown_at.is_none() || each.thrown_at != each.at));
}

libfuzzer_sys::fuzz_target!(|text: &str| if text.starts_with('<') { tests(text) } else { build(text) });
