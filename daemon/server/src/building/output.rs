//! Reads MSBuild's warnings and errors from what it prints.

use std::path::Path;
use std::sync::LazyLock;

use fuse_engine::source::shorten;
use regex::Regex;

use crate::diagnostics::{Diagnostic, Severity};

const MAX_MESSAGE_BYTES: usize = 1_000;
const LINE: &str = r"^\s*(?:\d+>)?(?P<path>.*?)(?:\((?P<line>\d+)(?:-\d+)?(?:,(?P<column>\d+))?[\d,-]*\))? ?: (?:[\w ]+ )?(?P<severity>error|warning) ?(?P<id>\w*) ?: (?P<message>.*?)(?: \[(?P<project>[^\[]*?(?:proj|\.sln[xf]?))(?:::[^\[]*?TargetFramework=(?P<framework>[^;\] ]+)[^\[]*?|::[^\[]*?)?\])?\s*$";

/// Each with its project. `output` has paths relative to the workspace. What is reported in no file of it goes to its project.
pub fn diagnostics_in(output: &str, built: &str) -> Vec<(String, Diagnostic)> {
    static PATTERN: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(LINE).ok());
    let mut found: Vec<(String, Diagnostic)> = Vec::new();
    for hit in output.lines().filter_map(|line| PATTERN.as_ref()?.captures(line)) {
        let part = |name| hit.name(name).map_or("", |part| part.as_str());
        let number = |name| part(name).parse().unwrap_or(1);
        let is_ours =
            part("path").contains('.') && (!Path::new(part("path")).is_absolute() || part("path").ends_with(".cs"));
        let project = Some(part("project")).filter(|project| project.ends_with("proj"));
        let project = project.or(Some(part("path")).filter(|path| path.ends_with("proj"))).unwrap_or(built);
        // A file-based app is built through a project that is not on disk.
        let project = if project.trim_end_matches("proj") == built { built } else { project };
        let (path, line, column) =
            if is_ours { (part("path"), number("line"), number("column")) } else { (project, 1, 1) };
        let severity = if part("severity") == "error" { Severity::Error } else { Severity::Warning };
        let id = Some(part("id")).filter(|id| !id.is_empty()).unwrap_or("MSBuild");
        let diagnostic = Diagnostic::new(
            severity,
            id,
            (&path.replace('\\', "/"), line, column),
            &shorten(part("message"), MAX_MESSAGE_BYTES),
        );
        let at = found.iter().rposition(|(_, known)| {
            (known.severity, &known.path, known.line, known.column, &known.message)
                == (severity, &diagnostic.path, line, column, &diagnostic.message)
        });
        if at.is_none() {
            found.push((project.replace('\\', "/"), diagnostic));
        }
        let last = found.len() - 1;
        let frameworks = &mut found[at.unwrap_or(last)].1.frameworks;
        frameworks
            .extend(Some(part("framework").to_owned()).filter(|name| !name.is_empty() && !frameworks.contains(name)));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_form_of_line() {
        let output = "A (old)/a.cs(3,14): error CS1503: cannot convert to 'int[]' [A/A.csproj::TargetFramework=net10.0]\n\
            A (old)/a.cs(3,14): error CS1503: cannot convert to 'int[]' [A/A.csproj::TargetFramework=net10.0-windows]\n\
            CSC : error CS5001: no entry point [B/B.csproj]\n\
            /sdk/Common.targets(9,5): warning MSB3277: conflict: a [b] [B/B.csproj]\n\
            B/B.csproj(4,3): error : custom\n\
            Build FAILED.";
        let rows: Vec<_> = diagnostics_in(output, "Top.csproj").iter().map(|(_, row)| row.to_string()).collect();
        assert_eq!(
            rows,
            [
                "A (old)/a.cs:3:14 error CS1503: cannot convert to 'int[]' [net10.0, net10.0-windows]",
                "B/B.csproj:1:1 error CS5001: no entry point",
                "B/B.csproj:1:1 warning MSB3277: conflict: a [b]",
                "B/B.csproj:4:3 error MSBuild: custom",
            ]
        );
    }

    #[test]
    fn a_warning_does_not_hide_the_same_error_from_a_stricter_project() {
        let output = "a.cs(1,1): warning CS0168: unused [A/A.csproj]\na.cs(1,1): error CS0168: unused [B/B.csproj]";
        assert!(diagnostics_in(output, "Top.csproj").iter().any(|(_, diagnostic)| diagnostic.is_error()));
    }
}
