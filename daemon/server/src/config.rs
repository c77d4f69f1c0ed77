//! The user's `config.toml`, read when the daemon starts. A repository has no say in it.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io};

use anyhow::{Context, anyhow, ensure};
use fuse_engine::source::decode;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Folders whose projects are never loaded, since that would run their code.
    pub untrusted: Vec<PathBuf>,
    /// Look at every file before each answer, for mounts that deliver no file events.
    pub sweep: bool,
    /// For all compiler hosts together; by default a quarter of the machine's memory.
    pub host_memory_mb: Option<u64>,
    /// How long a tool call waits for a check, a refactoring or tests. MCP clients commonly allow a call 60 s.
    pub call_seconds: Seconds,
    pub check_seconds: Seconds,
    pub test_seconds: Seconds,
    pub host_idle_seconds: Seconds,
    pub workspace_idle_seconds: Seconds,
    pub daemon_idle_seconds: Seconds,
    #[serde(skip)]
    pub compiler_is_off: bool,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Seconds(u32);

impl Seconds {
    pub fn duration(self) -> Duration {
        Duration::from_secs(self.0.into())
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            untrusted: Vec::new(),
            sweep: false,
            host_memory_mb: None,
            call_seconds: Seconds(45),
            check_seconds: Seconds(300),
            test_seconds: Seconds(900),
            host_idle_seconds: Seconds(30 * 60),
            workspace_idle_seconds: Seconds(2 * 3600),
            daemon_idle_seconds: Seconds(4 * 3600),
            compiler_is_off: false,
        }
    }
}

impl Config {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let text = match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            read => decode(&read.with_context(|| path.display().to_string())?),
        };
        let mut config: Self = toml::from_str(&text).map_err(|error| {
            let line = error.span().map_or(1, |span| text[..span.start].matches('\n').count() + 1);
            anyhow!("{}:{line}: {}", path.display(), error.message().replace('\n', " "))
        })?;
        for folder in &mut config.untrusted {
            ensure!(
                folder.is_absolute(),
                "{}: the untrusted folder {} is not absolute",
                path.display(),
                folder.display()
            );
            *folder = dunce::canonicalize(&folder).unwrap_or_else(|_| folder.clone());
        }
        config.compiler_is_off = env::var("FUSE_COMPILER").is_ok_and(|value| value.eq_ignore_ascii_case("off"));
        Ok(config)
    }
}
