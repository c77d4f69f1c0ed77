//! Runs the SDK's `dotnet`, so that nothing it starts outlives the request.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Stdio;
use std::{fs, io};

use fuse_proto::platform;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::process::Command;

use crate::host::{Sdk, Toolchain};

const MAX_OUTPUT_BYTES: usize = 16 << 20;
const MAX_LINE_BYTES: u64 = 16 << 10;
const NO_FEEDS: &str = "<configuration><packageSources><clear /></packageSources><packageSourceMapping><clear /></packageSourceMapping></configuration>";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Feeds {
    /// Only the packages that are on the machine.
    None,
    Repository,
}

pub struct Dotnet<'a> {
    pub sdk: &'a Sdk,
    pub toolchain: &'a Toolchain,
    pub cache: &'a Path,
}

pub struct Ran {
    pub code: Option<i32>,
    pub output: String,
}

/// Ends a process and all that it started.
struct Tree(u32);

impl Drop for Tree {
    fn drop(&mut self) {
        platform::kill_process_tree(self.0);
    }
}

impl Dotnet<'_> {
    pub async fn build(&self, project: &Path, feeds: Feeds) -> io::Result<Ran> {
        let folder = project.parent().unwrap_or(project);
        let fixed = [
            "build",
            "-nodeReuse:false",
            "-nologo",
            "-tl:off",
            "-v:quiet",
            "-clp:NoSummary;ForceNoAlign;DisableConsoleColor",
        ];
        let mut arguments: Vec<_> = fixed.map(str::to_owned).into();
        // A compiler server of our own serves all the projects, and ends with the process tree where that can be ended.
        let server = format!(
            "-p:SharedCompilationId=fuse-{}",
            &blake3::hash(project.as_os_str().as_encoded_bytes()).to_hex()[..16]
        );
        arguments.push(if cfg!(unix) { server } else { "--disable-build-servers".to_owned() });
        // Relative, since MSBuild splits and unescapes what an absolute path may hold.
        arguments.push(format!("./{}", project.file_name().unwrap_or_default().to_string_lossy()));
        if feeds == Feeds::None {
            arguments.extend(self.offline_properties(folder).await?);
        }
        self.run(folder, &arguments).await
    }

    /// Dropping the future ends the whole process tree.
    pub async fn run(&self, folder: &Path, arguments: &[impl AsRef<OsStr>]) -> io::Result<Ran> {
        let mut command = Command::from(platform::tied_to_input(&self.sdk.dotnet()));
        self.sdk.configure(&mut command, self.toolchain);
        let quiet = [
            "DOTNET_NOLOGO",
            "DOTNET_SKIP_FIRST_TIME_EXPERIENCE",
            "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE",
            "MSBUILDDISABLENODEREUSE",
            "NO_COLOR",
        ];
        command
            .args(arguments)
            .current_dir(folder)
            .envs(quiet.map(|name| (name, "true")))
            .env("DOTNET_CLI_UI_LANGUAGE", "en")
            .env("DOTNET_CLI_USE_MSBUILD_SERVER", "0")
            .env("DOTNET_GENERATE_ASPNET_CERTIFICATE", "false");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (tree, _input, stdout, stderr) =
            (child.id().map(Tree), child.stdin.take(), child.stdout.take(), child.stderr.take());
        let ending = async {
            let status = child.wait().await;
            // What it left running would keep its output open.
            drop(tree);
            status
        };
        let (status, printed, complained) = tokio::join!(ending, read_lines(stdout), read_lines(stderr));
        Ok(Ran { code: status?.code(), output: printed + &complained })
    }

    async fn offline_properties(&self, folder: &Path) -> io::Result<Vec<String>> {
        let listed =
            self.run(folder, &["nuget", "locals", "global-packages", "--list", "--force-english-output"]).await?.output;
        let packages =
            listed.split_once("global-packages: ").and_then(|(_, rest)| rest.lines().next()).unwrap_or_default().trim();
        let (config, nothing) = (self.cache.join("offline.config"), self.cache.join("no-packages"));
        super::files::write_if_different(&config, NO_FEEDS.as_bytes())?;
        fs::create_dir_all(&nothing)?;
        let source = if Path::new(packages).is_dir() { packages.into() } else { nothing.to_string_lossy() };
        let properties = [
            ("RestoreConfigFile", &*config.to_string_lossy()),
            ("RestoreSources", &source),
            ("RestorePackagesPath", packages),
            ("RestoreAdditionalProjectSources", ""),
            ("NuGetAudit", "false"),
        ];
        Ok(properties.iter().map(|(name, value)| format!("-p:{name}={}", escaped(value))).collect())
    }
}

/// Keeps text as text in an MSBuild property.
fn escaped(value: &str) -> String {
    value
        .chars()
        .map(|c| if "%$@';?*,\"() ".contains(c) { format!("%{:02X}", c as u32) } else { c.to_string() })
        .collect()
}

async fn read_lines(stream: Option<impl AsyncRead + Unpin>) -> String {
    let (Some(mut stream), mut line, mut text) = (stream.map(BufReader::new), Vec::new(), String::new()) else {
        return String::new();
    };
    while (&mut stream).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await.is_ok_and(|read| read > 0) {
        if text.len() < MAX_OUTPUT_BYTES {
            text += &String::from_utf8_lossy(&line);
        }
        line.clear();
    }
    text
}
