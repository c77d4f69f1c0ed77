//! Asks every host about an edit, and accounts for each project that it can break and no host compiled.

use fuse_engine::index::{Index, extension_of, file_name_of};
use fuse_engine::projects::{Missing, Tier};

use super::{Compiler, missing_for};
use crate::host::Toolchain;
use crate::host::protocol::{Check, Checked, FileText, ProjectVerdict};

/// A file's proposed text.
pub struct Edit {
    pub path: String,
    pub text: String,
}

impl Compiler {
    /// A verdict for each affected project. Only those of the exact tier are the compiler's.
    pub async fn check(
        &self,
        index: &Index,
        toolchain: &Toolchain,
        edits: &[Edit],
        analyzers: bool,
    ) -> Vec<ProjectVerdict> {
        let unseen = |path: &str, missing: Missing| ProjectVerdict {
            path: path.to_owned(),
            tier: Tier::Unloaded,
            missing: vec![missing],
            introduced: Vec::new(),
            preexisting: Vec::new(),
        };
        if let Some(other) =
            edits.iter().find(|edit| !matches!(extension_of(&edit.path).as_str(), "cs" | "razor" | "cshtml"))
        {
            let cause = format!("{} is not C# or Razor, and only a real build can judge it", other.path);
            return vec![unseen("", Missing { cause, remedy: "write it, then run dotnet build".to_owned() })];
        }

        let mut plan = self.plan(index, toolchain);
        let request = Check {
            edits: edits.iter().map(|edit| FileText { path: &edit.path, text: Some(&edit.text) }).collect(),
            analyzers,
        };
        let mut unowned: Vec<_> = edits.iter().map(|edit| edit.path.clone()).collect();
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
        let owners: Vec<_> = edits.iter().flat_map(|edit| projects.owners_of(&edit.path)).collect();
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
        let in_other_language = index
            .files
            .values()
            .filter(|file| !reshaped.is_empty() && matches!(extension_of(&file.path).as_str(), "fsproj" | "vbproj"));
        let affected: Vec<_> = verdicts.iter().map(|verdict| file_name_of(&verdict.path).to_owned()).collect();
        for project in in_other_language.filter(|file| affected.iter().any(|name| file.text().as_str().contains(name)))
        {
            let cause = "it uses the changed declarations, and is not a C# project".to_owned();
            verdicts.push(unseen(
                &project.path,
                Missing { cause, remedy: "write the edit, then run dotnet build".to_owned() },
            ));
        }
        for path in unowned {
            let missing =
                plan.unloadable.values().next().filter(|_| plan.by_sdk.is_empty() || is_partly_blind).cloned();
            let no_project = || Missing {
                cause: format!("no project compiles {path}"),
                remedy: "add it to a project's Compile items".to_owned(),
            };
            // Only an exact project's command line lists Razor files, and only those that exist.
            let razor = projects.owners_of(&path).first().filter(|_| extension_of(&path) != "cs").map(|&id| {
                let known = projects.all[id].loaded.as_ref().and_then(|loaded| loaded.missing.first()).cloned();
                known.unwrap_or_else(|| Missing {
                    cause: format!("{path} is not yet part of an exact project"),
                    remedy: "create the file, then check again; fusectl doctor shows each project's tier".to_owned(),
                })
            });
            verdicts.push(unseen("", missing.or(razor).unwrap_or_else(no_project)));
        }
        verdicts
    }
}
