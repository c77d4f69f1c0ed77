//! Which target frameworks' tests can run on this machine.

use std::{env, fs};

use fuse_engine::index::Index;
use fuse_files::kinds::shapes_projects;
use fuse_files::paths::file_name_of;

use crate::host::{Sdk, Toolchain};

const DEVICES: [&str; 6] = ["android", "ios", "maccatalyst", "tvos", "tizen", "browser"];

pub struct Frameworks {
    /// The one that was asked for, if any.
    pub only: Option<String>,
    /// The major and minor versions of the .NET runtimes.
    runtimes: Vec<(u64, u64)>,
    rolls_forward: bool,
    has_net_framework: bool,
}

impl Frameworks {
    pub fn new(sdks: &[Sdk], toolchain: &Toolchain, index: &Index, only: Option<String>) -> Self {
        let folders = sdks.iter().flat_map(|sdk| fs::read_dir(sdk.root.join("shared/Microsoft.NETCore.App")));
        let versions = folders.flatten().flatten().filter_map(|entry| version_in(&entry.file_name().to_string_lossy()));
        let mut settings = index
            .files
            .values()
            .filter(|file| shapes_projects(&file.path) || file_name_of(&file.path).starts_with("runtimeconfig"));
        let mut on_path = toolchain.get("PATH").into_iter().flat_map(env::split_paths);
        Self {
            only,
            runtimes: versions.collect(),
            rolls_forward: toolchain
                .get("DOTNET_ROLL_FORWARD")
                .is_some_and(|policy| policy.to_lowercase().ends_with("major"))
                || settings.any(|file| file.text().as_str().contains("ollForward")),
            has_net_framework: cfg!(windows) || on_path.any(|folder| folder.join("mono").is_file()),
        }
    }

    pub fn runs(&self, framework: &str) -> bool {
        self.is_wanted(framework) && self.obstacle(framework).is_none()
    }

    pub fn is_wanted(&self, framework: &str) -> bool {
        self.only.as_ref().is_none_or(|only| only.eq_ignore_ascii_case(framework))
    }

    /// What is known before a build. A project may give its frameworks names of its own, which say nothing.
    pub fn obstacle(&self, framework: &str) -> Option<String> {
        let name = framework.to_lowercase();
        let (base, system) = name.split_once('-').unwrap_or((&name, ""));
        if base.starts_with("netstandard") {
            return Some("it is for libraries".to_owned());
        }
        if DEVICES.iter().any(|device| system.starts_with(device)) {
            return Some("it needs a device".to_owned());
        }
        let number = base.strip_prefix("netcoreapp").or(base.strip_prefix("net"))?;
        if number.len() > 1 && number.bytes().all(|digit| digit.is_ascii_digit()) && !number.starts_with('1') {
            return (!self.has_net_framework).then(|| "it needs Windows or Mono".to_owned());
        }
        let (major, minor) = version_in(number)?;
        let serves = |runtime: &(u64, u64)| *runtime >= (major, minor) && (runtime.0 == major || self.rolls_forward);
        (!self.runtimes.is_empty() && !self.runtimes.iter().any(serves))
            .then(|| format!("the .NET {major}.{minor} runtime is not installed"))
    }
}

fn version_in(text: &str) -> Option<(u64, u64)> {
    let mut parts = text.split('.').map(str::parse);
    Some((parts.next()?.ok()?, parts.next()?.ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_framework_runs_on_its_own_runtime_or_on_a_later_one_if_asked() {
        let running = |rolls_forward| {
            let machine = Frameworks { only: None, runtimes: vec![(9, 0)], rolls_forward, has_net_framework: false };
            let all = [
                "net48",
                "netstandard2.0",
                "netcoreapp3.1",
                "net8.0",
                "net9.0",
                "net9.0-windows",
                "net9.0-ios",
                "net10.0",
                "ours",
            ];
            all.into_iter().filter(|framework| machine.runs(framework)).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(running(false), "net9.0 net9.0-windows ours");
        assert_eq!(running(true), "netcoreapp3.1 net8.0 net9.0 net9.0-windows ours");
    }
}
