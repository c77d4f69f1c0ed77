//! The diagnostics that a session accepts as already there.

use std::collections::BTreeMap;

use fuse_engine::index::Index;
use fuse_engine::paths::extension_of;
use fuse_engine::projects::{Tier, becomes_source, is_source, shapes_builds};
use serde::{Deserialize, Serialize};

use crate::findings::{Finding, ProjectVerdict, Severity};

#[derive(Default, Serialize, Deserialize)]
pub struct Baseline {
    /// By project: a digest of its files and those of the projects that it builds on.
    pub inputs: BTreeMap<String, u64>,
    /// By project, for those that were exact.
    pub known: BTreeMap<String, Vec<BaselineDiagnostic>>,
}

/// One diagnostic in one target framework.
#[derive(Clone, Serialize, Deserialize)]
pub struct BaselineDiagnostic {
    id: String,
    is_error: bool,
    path: String,
    message: String,
    place: String,
    framework: String,
    line: u32,
    column: u32,
}

impl Baseline {
    pub fn of(index: &Index, projects: &[ProjectVerdict]) -> Self {
        let exact = projects.iter().filter(|project| project.tier == Tier::Exact);
        let known = exact.map(|project| {
            (project.path.clone(), project.introduced.iter().flat_map(BaselineDiagnostic::of).collect())
        });
        Self { inputs: input_digests(index), known: known.collect() }
    }
}

impl BaselineDiagnostic {
    pub fn of(finding: &Finding) -> impl Iterator<Item = Self> {
        let frameworks = finding.frameworks.iter().cloned().chain(finding.frameworks.is_empty().then(String::new));
        frameworks.map(|framework| Self {
            id: finding.id.clone(),
            is_error: finding.severity == Severity::Error,
            path: finding.path.clone(),
            message: finding.message.clone(),
            place: finding.place.clone(),
            framework,
            line: finding.line,
            column: finding.column,
        })
    }

    /// The same wherever its line has moved.
    pub fn identity(&self) -> (bool, [String; 5]) {
        (self.is_error, [&self.id, &self.path, &self.message, &self.place, &self.framework].map(String::clone))
    }

    pub fn finding(&self) -> Finding {
        let severity = if self.is_error { Severity::Error } else { Severity::Warning };
        Finding::new(severity, &self.id, (&self.path, self.line, self.column), &self.message)
    }
}

fn input_digests(index: &Index) -> BTreeMap<String, u64> {
    let projects = &index.projects.all;
    let (mut own, mut shared) = (vec![0_u64; projects.len()], 0_u64);
    for file in index.files.values() {
        let digest = || {
            let hash = blake3::keyed_hash(&file.content.hash, file.path.as_bytes());
            u64::from_le_bytes(std::array::from_fn(|at| hash.as_bytes()[at]))
        };
        if is_source(&file.path) || becomes_source(&file.path) || extension_of(&file.path) == "csproj" {
            file.projects.iter().for_each(|&id| own[id] = own[id].wrapping_add(digest()));
        } else if shapes_builds(&file.path) {
            shared = shared.wrapping_add(digest());
        }
    }
    let seen = |id: usize| {
        (0..projects.len())
            .filter(|&other| projects[id].sees(other))
            .fold(shared, |sum, other| sum.wrapping_add(own[other]))
    };
    projects.iter().enumerate().map(|(id, project)| (project.path.to_string(), seen(id))).collect()
}
