//! Asks every host about an edit, and accounts for each project that it can break and no host compiled.

use fuse_engine::index::Index;
use fuse_engine::paths::{extension_of, file_name_of};
use fuse_engine::projects::{Missing, Tier};

use super::{Compiler, missing_for};
use crate::editing::Draft;
use crate::findings::ProjectVerdict;
use crate::host::protocol::{Check, Checked, FileText};
use crate::host::{HostError, Toolchain};

#[derive(Default)]
pub struct Resident {
    /// A verdict for each affected project. Only those of the exact tier are the compiler's.
    pub projects: Vec<ProjectVerdict>,
    /// The resident compiler cannot judge this edit, and a real build may.
    pub needs_build: bool,
}

impl Compiler {
    /// Everything that is wrong in each project, as its `introduced`.
    pub async fn survey(
        &self,
        index: &Index,
        toolchain: &Toolchain,
        edits: Vec<(&str, Option<&str>)>,
    ) -> Vec<ProjectVerdict> {
        let (mut plan, mut verdicts) = (self.plan(index, toolchain), Vec::new());
        let request = Check {
            edits: edits.into_iter().map(|(path, text)| FileText { path, text }).collect(),
            analyzers: true,
            repairs: false,
        };
        for (sdk, projects) in &plan.by_sdk {
            match self
                .ask::<Vec<ProjectVerdict>>(
                    sdk,
                    toolchain,
                    (index, projects),
                    "survey",
                    &request,
                    self.services.config.check_seconds.duration(),
                )
                .await
            {
                Ok(surveyed) => verdicts.extend(surveyed),
                Err(error) => plan.unloadable.extend(projects.iter().map(|path| (path.clone(), missing_for(&error)))),
            }
        }
        for verdict in &mut verdicts {
            plan.demote(&verdict.path, &mut verdict.tier, &mut verdict.missing);
            verdict.introduced.retain(|_| verdict.tier == Tier::Exact);
        }
        verdicts
            .into_iter()
            .chain(plan.unloadable.into_iter().map(|(path, missing)| ProjectVerdict::unjudged(&path, missing)))
            .collect()
    }

    pub async fn check(&self, index: &Index, toolchain: &Toolchain, draft: &Draft, analyzers: bool) -> Resident {
        let (unseen, left_to_build) =
            (ProjectVerdict::unjudged, || Resident { needs_build: true, ..Resident::default() });
        // MSBuild decides what a project makes of anything else, and of a Razor file that comes or goes.
        let is_resident = |(path, file): (&String, &crate::editing::DraftFile)| match &*extension_of(path) {
            "razor" | "cshtml" => file.original.is_some() && file.text.is_some(),
            other => other == "cs",
        };
        if !draft.files.iter().all(is_resident) {
            return left_to_build();
        }
        let mut plan = self.plan(index, toolchain);
        let request = Check {
            edits: draft.texts().map(|(path, text)| FileText { path, text }).collect(),
            analyzers,
            repairs: true,
        };
        let mut unowned: Vec<_> = draft.files.keys().cloned().collect();
        let (mut verdicts, mut reshaped, mut is_partly_blind) = (Vec::new(), Vec::new(), false);
        for (sdk, projects) in &plan.by_sdk {
            match self
                .ask::<Checked>(
                    sdk,
                    toolchain,
                    (index, projects),
                    "check",
                    &request,
                    self.services.config.check_seconds.duration(),
                )
                .await
            {
                Ok(Checked { edits_plugin: true, .. })
                | Err(HostError::NotStarted(_) | HostError::Died | HostError::Failed(_)) => return left_to_build(),
                Ok(checked) => {
                    unowned.retain(|path| checked.unowned.contains(path));
                    verdicts.extend(checked.projects);
                    reshaped.extend(checked.reshaped);
                    plan.unloadable.extend(
                        checked
                            .unloaded
                            .into_iter()
                            .filter_map(|project| Some((project.path, project.missing.into_iter().next()?))),
                    );
                }
                Err(error) => {
                    is_partly_blind = true;
                    plan.unloadable.extend(projects.iter().map(|path| (path.clone(), missing_for(&error))));
                }
            }
        }
        verdicts.iter_mut().for_each(|verdict| plan.demote(&verdict.path, &mut verdict.tier, &mut verdict.missing));

        // For the projects that no host compiled, their project files must say whether the edit reaches them.
        let projects = &index.projects;
        let owners: Vec<_> = draft.files.keys().flat_map(|path| projects.owners_of(path)).collect();
        let is_loaded = |id: usize| !plan.unloadable.contains_key(&*projects.all[id].path);
        let changed: Vec<_> = reshaped
            .iter()
            .filter_map(|path| projects.find(path))
            .chain(owners.iter().copied().filter(|&id| is_partly_blind || !is_loaded(id)))
            .collect();
        for (id, project) in projects
            .all
            .iter()
            .enumerate()
            .filter(|(id, project)| owners.contains(id) || changed.iter().any(|&other| project.sees(other)))
        {
            verdicts.extend(plan.unloadable.get(&*project.path).map(|missing| unseen(&project.path, missing.clone())));
            unowned.retain(|path| is_loaded(id) || !projects.owners_of(path).contains(&id));
        }
        let mut in_other_language =
            index.files.values().filter(|file| matches!(extension_of(&file.path).as_str(), "fsproj" | "vbproj"));
        let uses_affected =
            |project: &str| verdicts.iter().any(|verdict| project.contains(file_name_of(&verdict.path)));
        if !reshaped.is_empty() && in_other_language.any(|file| uses_affected(file.text().as_str())) {
            return left_to_build();
        }
        for path in unowned {
            let missing =
                plan.unloadable.values().next().filter(|_| plan.by_sdk.is_empty() || is_partly_blind).cloned();
            let no_project = || Missing {
                cause: format!("no project compiles {path}"),
                remedy: "add it to a project's Compile items".to_owned(),
            };
            // Only an exact project's command line lists Razor files.
            let razor = projects.owners_of(&path).first().filter(|_| extension_of(&path) != "cs").map(|&id| {
                let known = projects.all[id].loaded.as_ref().and_then(|loaded| loaded.missing.first()).cloned();
                known.unwrap_or_else(|| Missing {
                    cause: format!("{path} is not compiled with its project"),
                    remedy: "ask for grade build".to_owned(),
                })
            });
            verdicts.push(unseen("", missing.or(razor).unwrap_or_else(no_project)));
        }
        Resident { projects: verdicts, needs_build: false }
    }
}
