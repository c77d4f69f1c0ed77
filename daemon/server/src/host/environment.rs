//! A caller's environment, which MSBuild takes for properties.

use std::collections::{BTreeMap, HashMap};

use fuse_engine::projects::Projects;

/// All of a caller's variables, `PATH` and `DOTNET_ROOT` among them.
pub type Toolchain = HashMap<String, String>;

/// Those that can change the projects' command lines. Callers who differ in them cannot share a host.
pub type BuildSettings = BTreeMap<String, String>;

/// MSBuild takes a variable for the property of its name, in the host and in real builds alike.
pub const CONFIGURATION: &str = "Configuration";

/// What the SDK and common packages read, as people write it in capitals.
const IN_CAPITALS: [&str; 10] = [
    "CONFIGURATION",
    "PLATFORM",
    "VERSION",
    "DEFINECONSTANTS",
    "TREATWARNINGSASERRORS",
    "NOWARN",
    "CI",
    "TF_BUILD",
    "GITHUB_ACTIONS",
    "NUGET_PACKAGES",
];
/// They look like properties, but only tell one shell from another.
const OF_SHELLS: [&str; 4] = ["Path", "PSModulePath", "NoDefaultCurrentDirectoryInExePath", "MallocNanoZone"];

/// A host for each whole environment would be one for each terminal, so only what looks like a property or is named by a project counts.
pub fn build_settings(toolchain: &Toolchain, projects: &Projects) -> BuildSettings {
    let matters = |name: &str| {
        let is_property = name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
        (is_property && !OF_SHELLS.contains(&name)) || IN_CAPITALS.contains(&name) || projects.reads_variable(name)
    };
    toolchain.iter().filter(|(name, _)| matters(name)).map(|(name, value)| (name.clone(), value.clone())).collect()
}
