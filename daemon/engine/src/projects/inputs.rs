//! What a build makes of each kind of file.

use crate::paths::{extension_of, file_name_of};

/// Whether a change to this file can change the projects.
pub fn shapes_projects(path: &str) -> bool {
    matches!(extension_of(path).as_str(), "csproj" | "props" | "targets" | "projitems")
}

/// Whether a change to this file can change how any project is compiled.
pub fn shapes_builds(path: &str) -> bool {
    shapes_projects(path)
        || matches!(extension_of(path).as_str(), "rsp" | "editorconfig" | "globalconfig" | "ruleset")
        || ["global.json", "nuget.config"].iter().any(|name| file_name_of(path).eq_ignore_ascii_case(name))
}

/// Whether the compiler or one of the SDK's generators reads it as it is.
pub fn is_source(path: &str) -> bool {
    matches!(extension_of(path).as_str(), "cs" | "razor" | "cshtml")
}

/// Whether MSBuild makes C# of it before the compiler runs.
pub fn becomes_source(path: &str) -> bool {
    matches!(extension_of(path).as_str(), "resx" | "proto" | "xaml")
}
