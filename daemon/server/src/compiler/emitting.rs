//! What a test run asks the hosts.

use fuse_engine::index::Index;
use fuse_engine::projects::Missing;

use super::{Compiler, Edits, missing_for};
use crate::diagnostics::Diagnostic;
use crate::host::protocol::{Emit, Emitted, Errors, FileText, TargetName};
use crate::host::{HostError, Sdk, Toolchain};

impl Compiler {
    pub async fn emit(
        &self,
        sdk: Option<&Sdk>,
        toolchain: &Toolchain,
        index: &Index,
        request: &Emit<'_>,
    ) -> Result<Emitted, HostError> {
        let sdk = sdk.ok_or_else(|| HostError::NotStarted("its SDK is not installed".to_owned()))?;
        self.ask_about(sdk, toolchain, index, "emit", request, &Edits::none()).await
    }

    /// Those at which a build of these targets would stop.
    pub async fn errors_in(
        &self,
        index: &Index,
        toolchain: &Toolchain,
        edits: &Edits<'_>,
        targets: &[TargetName],
    ) -> Result<Vec<Diagnostic>, Missing> {
        let mut errors = Vec::new();
        if targets.is_empty() {
            return Ok(errors);
        }
        let request =
            Errors { edits: edits.texts.iter().map(|&(path, text)| FileText { path, text }).collect(), targets };
        for sdk in self.plan(index, toolchain).by_sdk.keys() {
            let found = self.ask_about::<Vec<Diagnostic>>(sdk, toolchain, index, "errors", &request, edits).await;
            errors.extend(found.map_err(|error| missing_for(&error))?);
        }
        Ok(errors)
    }

    /// The exact projects whose builds run only the steps of the SDK and of packages that we know.
    pub async fn plain_projects(&self, index: &Index, toolchain: &Toolchain) -> Vec<String> {
        let mut plain = Vec::new();
        for sdk in self.plan(index, toolchain).by_sdk.keys() {
            let answer = self.ask_about::<Vec<String>>(sdk, toolchain, index, "plain", &(), &Edits::none()).await;
            plain.extend(answer.unwrap_or_default());
        }
        plain
    }

    /// That of the last caller who had an SDK.
    pub fn last_toolchain(&self) -> Toolchain {
        self.toolchain.lock().clone()
    }
}
