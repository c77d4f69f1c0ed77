//! Has one host carry out a refactoring, once no project beyond that host's sight can be touched by it.

use fuse_engine::edits::{Site, first_mention};
use fuse_engine::index::Index;
use fuse_engine::projects::{Missing, Tier};
use tokio::task::block_in_place;

use super::{Compiler, missing_for, unhosted};
use crate::host::Toolchain;
use crate::host::protocol::{Refactor, Refactored};

impl Compiler {
    pub async fn refactor(
        &self,
        index: &Index,
        toolchain: &Toolchain,
        request: &Refactor<'_>,
    ) -> Result<Refactored, Missing> {
        let (plan, projects) = (self.plan(index, toolchain), &index.projects);
        let reports = self.reports(index, toolchain, false).await;
        let mut owners = projects.owners_of(request.path).into_vec();
        owners.extend(
            reports
                .iter()
                .filter(|report| report.sources.iter().any(|path| path == request.path))
                .filter_map(|report| projects.find(&report.path)),
        );
        let Some(owner) = owners.first().map(|&id| projects.all[id].path.to_string()) else {
            return Ok(Refactored::refused(format!("no project compiles {}", request.path), Vec::new()));
        };
        let Some((sdk, own)) = plan.by_sdk.iter().find(|(_, own)| own.contains(&owner)) else {
            return Err(plan.unloadable.get(&owner).cloned().unwrap_or_else(|| Missing {
                cause: format!("{owner} is not loaded"),
                remedy: "fusectl doctor".to_owned(),
            }));
        };
        let mut uncompiled = Vec::new();
        for report in reports.iter().filter(|report| report.tier != Tier::Exact || !own.contains(&report.path)) {
            let Some(id) = projects
                .find(&report.path)
                .filter(|id| owners.contains(id) || owners.iter().any(|&owner| projects.all[*id].sees(owner)))
            else {
                continue;
            };
            let mention = if request.name.is_empty() { None } else { first_mention(index, id, request.name) };
            if mention.is_some() || owners.contains(&id) {
                let why = report
                    .missing
                    .first()
                    .map_or_else(|| "uses another SDK".to_owned(), |missing| format!("is not exact: {missing}"));
                return Ok(Refactored::refused(
                    format!("it touches {}, which {why}", report.path),
                    mention.into_iter().collect(),
                ));
            }
            uncompiled.push(Site::new(&report.path, 1, "not compiled; it does not spell the name"));
        }
        let deadline = self.services.config.check_seconds.duration();
        let mut done: Refactored = self
            .ask(sdk, toolchain, (index, own), "refactor", request, deadline)
            .await
            .map_err(|error| missing_for(&error))?;
        let declaring: Vec<_> = owners.iter().map(|&id| projects.all[id].path.to_string()).collect();
        // These leave every use as it is.
        if !matches!(request.operation, "move-type" | "extract-interface") {
            let is_of_parameter = request.operation == "rename" && !request.parameter_name.is_empty();
            let name = if is_of_parameter { request.parameter_name } else { request.name };
            let above = block_in_place(|| unhosted::above(&self.root, index, &declaring));
            done.unfollowed.extend(above.iter().flat_map(|each| each.mentions(&self.root, name)));
        }
        done.uncompiled = uncompiled;
        Ok(done)
    }
}
