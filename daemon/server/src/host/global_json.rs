//! `global.json`, and its rules for rolling forward to another SDK.

use std::fs;
use std::path::{Path, PathBuf};

use fuse_engine::formats::parse_json;
use fuse_engine::projects::Missing;
use fuse_files::encoding::decode;
use semver::Version;
use serde_json::Value;

use super::Sdk;

pub struct Pin {
    /// As written; `None` when any version will do.
    written: Option<String>,
    roll_forward: String,
    allows_prerelease: bool,
    /// Where to look for the SDK, in order; `None` stands for the usual installations.
    pub places: Vec<Option<PathBuf>>,
}

/// The folder of the nearest `global.json`, and its text.
fn nearest_text(folder: &Path) -> Option<(&Path, String)> {
    folder.ancestors().find_map(|above| Some((above, decode(&fs::read(above.join("global.json")).ok()?))))
}

pub fn uses_testing_platform(folder: &Path) -> bool {
    let json = nearest_text(folder).and_then(|(_, text)| parse_json(&text).ok());
    json.is_some_and(|json| {
        json["test"]["runner"].as_str().is_some_and(|name| name.eq_ignore_ascii_case("Microsoft.Testing.Platform"))
    })
}

impl Pin {
    pub fn nearest(folder: &Path) -> Option<Self> {
        nearest_text(folder).map(|(folder, text)| Self::parse(folder, &text))
    }

    fn parse(folder: &Path, text: &str) -> Self {
        let json = parse_json(text);
        let sdk = json.as_ref().map_or(&Value::Null, |json| &json["sdk"]);
        let place = |path: &Value| path.as_str().filter(|path| *path != "$host$").map(|path| folder.join(path));
        Self {
            places: sdk["paths"].as_array().map_or_else(|| vec![None], |paths| paths.iter().map(place).collect()),
            written: if json.is_err() { Some(String::new()) } else { sdk["version"].as_str().map(str::to_owned) },
            roll_forward: sdk["rollForward"].as_str().unwrap_or("patch").to_ascii_lowercase(),
            allows_prerelease: sdk["allowPrerelease"].as_bool().unwrap_or(true),
        }
    }

    pub fn major(&self) -> Option<u64> {
        self.written.as_ref()?.split('.').next()?.parse().ok()
    }

    /// The SDK that `dotnet` picks from one installation's, which are in rising order.
    pub fn pick<'a>(&self, installed: &'a [Sdk]) -> Option<&'a Sdk> {
        let Some(written) = &self.written else {
            return installed.iter().rfind(|sdk| self.allows_prerelease || sdk.version.pre.is_empty());
        };
        let wanted = Version::parse(written).ok()?;
        // The hundreds of the patch number are the feature band.
        let band = |version: &Version| [version.major, version.minor, version.patch / 100];
        let (is_latest, scope) =
            self.roll_forward.strip_prefix("latest").map_or((false, &*self.roll_forward), |scope| (true, scope));
        let fixed_parts = ["major", "minor", "feature", "patch"].iter().position(|known| *known == scope);
        let exact = installed.iter().find(|sdk| sdk.version == wanted);
        if self.roll_forward == "patch" && exact.is_some() {
            return exact;
        }
        let Some(fixed_parts) = fixed_parts else { return exact };
        let is_allowed = |sdk: &&Sdk| {
            sdk.version >= wanted
                && band(&sdk.version)[..fixed_parts] == band(&wanted)[..fixed_parts]
                && (self.allows_prerelease || sdk.version.pre.is_empty() || !wanted.pre.is_empty())
        };
        let lowest = installed.iter().find(is_allowed)?;
        installed.iter().filter(is_allowed).rfind(|sdk| is_latest || band(&sdk.version) == band(&lowest.version))
    }

    pub fn unmet(&self, substitute: &Sdk) -> Missing {
        let written = self.written.as_deref().unwrap_or("a release");
        let used = &substitute.version;
        if written.is_empty() {
            return Missing {
                cause: format!("global.json is not valid JSON; SDK {used} stands in"),
                remedy: "mend it".to_owned(),
            };
        }
        if self.written.is_some() && Version::parse(written).is_err() {
            let cause = format!("global.json has the invalid SDK version {written}; {used} stands in");
            return Missing { cause, remedy: format!("write a whole version there, such as {used}") };
        }
        Missing {
            cause: format!("global.json asks for SDK {written}, which is not installed; {used} stands in"),
            remedy: "install that SDK".to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rolls_forward_as_dotnet_does() {
        let installed = ["8.0.100", "8.0.103", "8.0.301", "8.0.304", "9.0.200", "10.0.100-rc.1"]
            .map(|version| Sdk { version: version.parse().unwrap(), root: "/".into() });
        for (sdk, expected) in [
            (r#""version": "8.0.100""#, Some("8.0.100")),
            (r#""version": "8.0.101""#, Some("8.0.103")),
            (r#""version": "8.0.200""#, None),
            (r#""version": "8.0.100", "rollForward": "latestPatch""#, Some("8.0.103")),
            (r#""version": "8.0.101", "rollForward": "disable""#, None),
            (r#""version": "8.0.200", "rollForward": "feature""#, Some("8.0.304")),
            (r#""version": "8.0.100", "rollForward": "major""#, Some("8.0.103")),
            (r#""version": "8.0.100", "rollForward": "latestMinor""#, Some("8.0.304")),
            (r#""version": "8.0.400", "rollForward": "major""#, Some("9.0.200")),
            (r#""version": "8.0.100", "rollForward": "latestMajor""#, Some("10.0.100-rc.1")),
            (r#""allowPrerelease": false /* comment */"#, Some("9.0.200")),
            (r#""version": "8.0.x""#, None),
        ] {
            let picked = Pin::parse(Path::new("/"), &format!(r#"{{"sdk": {{{sdk}}}}}"#))
                .pick(&installed)
                .map(|sdk| sdk.version.to_string());
            assert_eq!(picked.as_deref(), expected, "{sdk}");
        }
    }
}
