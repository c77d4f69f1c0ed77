//! Finds the .NET SDKs on this machine, and the one that `dotnet` would use in a folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use fuse_engine::projects::Missing;
use fuse_proto::{Home, platform};
use semver::Version;

use super::global_json::Pin;

/// The host is written in C# 12.
const OLDEST_MAJOR: u64 = 8;

/// A caller's `PATH`, `DOTNET_ROOT` and the like.
pub type Toolchain = HashMap<String, String>;

/// MSBuild takes a variable for the property of its name, in the host and in real builds alike.
pub const CONFIGURATION: &str = "Configuration";

/// What of a toolchain changes the projects' command lines. Callers who differ in it cannot share a host.
pub fn build_settings(toolchain: &Toolchain) -> [String; 2] {
    [CONFIGURATION, "NUGET_PACKAGES"].map(|name| toolchain.get(name).cloned().unwrap_or_default())
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Sdk {
    pub version: Version,
    /// The folder that holds `dotnet`.
    pub root: PathBuf,
}

impl Sdk {
    pub fn folder(&self) -> PathBuf {
        self.root.join("sdk").join(self.version.to_string())
    }

    pub fn dotnet(&self) -> PathBuf {
        self.root.join(platform::executable("dotnet"))
    }

    /// Gives a command this SDK and a caller's toolchain, in place of those that the daemon was started with.
    pub fn configure(&self, command: &mut tokio::process::Command, toolchain: &Toolchain) {
        fuse_proto::TOOLCHAIN_VARIABLES.iter().for_each(|name| _ = command.env_remove(name));
        command
            .envs(toolchain)
            .env("DOTNET_ROOT", &self.root)
            .env("DOTNET_CLI_TELEMETRY_OPTOUT", "1")
            .env("DOTNET_EnableDiagnostics", "0");
    }
}

pub struct Choice {
    pub sdk: Sdk,
    /// Set when this SDK only stands in for the one that `global.json` asks for.
    pub substitution: Option<Missing>,
}

/// The usable SDKs of each installation, the caller's own first.
pub struct Sdks(Vec<Vec<Sdk>>);

impl Sdks {
    pub fn find(toolchain: &Toolchain) -> Self {
        let named = toolchain.get("DOTNET_ROOT").filter(|root| !root.is_empty()).map(PathBuf::from);
        let on_path =
            toolchain.get("PATH").into_iter().flat_map(env::split_paths).filter(|folder| folder.is_absolute());
        let on_path = on_path.filter_map(|folder| {
            Some(dunce::canonicalize(folder.join(platform::executable("dotnet"))).ok()?.parent()?.to_owned())
        });
        let usual =
            Home::user_folder().map(|home| home.join(".dotnet")).into_iter().chain(platform::system_dotnet_roots());
        let usual = usual.filter(|_| named.is_none());
        let roots = named.clone().into_iter().chain(on_path).chain(usual).chain(Home::private_sdk());
        Self(
            roots
                .filter_map(|root| dunce::canonicalize(root).ok())
                .map(|root| installed_in(&root))
                .filter(|sdks| !sdks.is_empty())
                .collect(),
        )
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn for_folder(&self, folder: &Path) -> Result<Choice, Missing> {
        let none = || Missing {
            cause: format!("no .NET SDK ({OLDEST_MAJOR} or later) was found"),
            remedy: "install one, and put dotnet on the PATH or set DOTNET_ROOT".to_owned(),
        };
        let newest = self.0.first().and_then(|sdks| sdks.last()).ok_or_else(none)?;
        let Some(pin) = Pin::nearest(folder) else { return Ok(Choice { sdk: newest.clone(), substitution: None }) };
        Ok(match self.0.iter().find_map(|sdks| pin.pick(sdks)) {
            Some(sdk) => Choice { sdk: sdk.clone(), substitution: None },
            None => {
                let distance = |sdk: &&Sdk| {
                    pin.major().map(|major| (sdk.version.major < major, sdk.version.major.abs_diff(major)))
                };
                let sdk =
                    self.0.iter().flat_map(|sdks| sdks.iter().rev()).min_by_key(distance).unwrap_or(newest).clone();
                Choice { substitution: Some(pin.unmet(&sdk)), sdk }
            }
        })
    }
}

fn installed_in(root: &Path) -> Vec<Sdk> {
    let versions = fs::read_dir(root.join("sdk"))
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let sdks = versions.map(|version| Sdk { version, root: root.to_owned() });
    let mut usable: Vec<_> =
        sdks.filter(|sdk| sdk.version.major >= OLDEST_MAJOR && sdk.folder().join("MSBuild.dll").is_file()).collect();
    usable.sort();
    usable
}
