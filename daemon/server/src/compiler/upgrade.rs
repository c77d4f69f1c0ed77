//! Asks every host what a package's new version breaks.

use fuse_engine::index::Index;
use fuse_engine::projects::Tier;

use super::{Compiler, missing_for};
use crate::findings::ProjectVerdict;
use crate::host::Toolchain;
use crate::host::protocol::{Upgrade, Upgraded};

impl Compiler {
    pub async fn upgrade(&self, index: &Index, toolchain: &Toolchain, request: &Upgrade<'_>) -> Upgraded {
        let (plan, mut all) = (self.plan(index, toolchain), Upgraded::default());
        let deadline = self.services.config.check_seconds.duration();
        // What a host misses that has no user of the package counts only if no other host has one.
        let mut of_bystanders = Vec::new();
        for (sdk, projects) in &plan.by_sdk {
            match self.ask::<Upgraded>(sdk, toolchain, (index, projects), "upgrade", request, deadline).await {
                Ok(one) => {
                    let is_used = !one.from_version.is_empty();
                    all.from_version = all.from_version.max(one.from_version);
                    all.changes.extend(
                        one.changes.into_iter().filter(|change| !all.changes.contains(change)).collect::<Vec<_>>(),
                    );
                    all.projects.extend(one.projects);
                    if is_used { &mut all.missing } else { &mut of_bystanders }.extend(one.missing);
                }
                Err(error) => all.missing.push(missing_for(&error)),
            }
        }
        if all.from_version.is_empty() {
            all.missing.extend(of_bystanders.into_iter().take(1));
        }
        all.projects.iter_mut().for_each(|project| plan.demote(&project.path, &mut project.tier, &mut project.missing));
        // A project that lacks its packages may use this one unseen.
        let names_it =
            |id: usize| index.projects.all[id].packages().iter().any(|name| name.eq_ignore_ascii_case(request.package));
        for report in
            self.reports(index, toolchain, false).await.into_iter().filter(|report| report.tier != Tier::Exact)
        {
            let may_use = index.projects.find(&report.path).is_some_and(|id| {
                (0..index.projects.all.len())
                    .any(|other| (other == id || index.projects.all[id].sees(other)) && names_it(other))
            });
            let is_new = all.projects.iter().all(|known| known.path != report.path);
            all.projects.extend(
                report
                    .missing
                    .into_iter()
                    .next()
                    .filter(|_| may_use && is_new)
                    .map(|missing| ProjectVerdict::unjudged(&report.path, missing)),
            );
        }
        all.missing.extend(plan.unloadable.into_values().next().filter(|_| plan.by_sdk.is_empty()));
        all
    }
}
