//! `resolve --config`: a section's options type, its consumers, and the lines that set it.

use fuse_files::paths::is_within;

use super::resolution::{Evidence, Related, Resolution, Status, Target};
use crate::facts::Kind;
use crate::graph::Type;
use crate::index::{Code, File, Location};
use crate::wiring::{Liveness, Selection, SettingsFiles, WiredGraph, normalized, settings_files};

const MAX_SUGGESTIONS: usize = 5;

pub fn resolve(graph: &WiredGraph, folder: &str, text: &str) -> Resolution {
    let containers = graph.wiring().containers_for(graph, folder);
    let settings = || {
        containers
            .iter()
            .filter(|container| container.liveness != Liveness::TestOnly)
            .flat_map(|container| container.settings.iter().map(move |setting| (*container, setting)))
    };
    // An options type's name stands for its section.
    let by_type = settings().find(|(_, setting)| {
        setting.bound.as_ref().is_some_and(|of| of.name() == text.trim()) && !setting.section.is_empty()
    });
    let is_section = settings().any(|(_, setting)| normalized(&setting.section) == normalized(text));
    let wanted = match by_type {
        Some((_, setting)) if !is_section => normalized(&setting.section),
        _ => normalized(text),
    };

    let mut found = Resolution::default();
    let mut bound_types: Vec<Type> = Vec::new();
    for (container, setting) in settings() {
        let section = normalized(&setting.section);
        let site = setting.site.code;
        let below = if section.is_empty() {
            Some(&*wanted)
        } else {
            wanted.strip_prefix(&section).filter(|rest| rest.is_empty() || rest.starts_with(':'))
        };
        let property = setting.bound.as_ref().zip(below).and_then(|(of, below)| property_at(graph, of, below));
        let target = match (&setting.bound, property) {
            (Some(of), Some(property)) => Target {
                role: property,
                ..Target::new(of.qualified_name(), of.symbol().map_or_else(|| site.into(), Into::into))
            },
            (None, _) if section == wanted => Target {
                role: Some("reads it".to_owned()),
                ..Target::new(site.owner().map(|owner| owner.qualified_name()).unwrap_or_default(), site.into())
            },
            _ if section.starts_with(&format!("{wanted}:")) => {
                found.related.push(Related { name: setting.section.clone(), ..Related::at("subsection", site) });
                continue;
            }
            _ => continue,
        };
        let condition = setting.site.condition();
        let selection = if condition.is_some() { Selection::Conditional } else { Selection::Single };
        let target = Target {
            evidence: Evidence::of(graph, site),
            application: container.name.clone(),
            selection,
            condition,
            registration: Some(site.into()),
            ..target
        };
        let list = if container.liveness == Liveness::NeverCalled { &mut found.inactive } else { &mut found.targets };
        if !list.contains(&target) {
            list.push(target);
        }
        bound_types.extend(setting.bound.clone().filter(|of| !bound_types.contains(of)));
    }
    found.targets.sort_by_key(|target| target.role.is_some());

    let SettingsFiles { keys, unreadable } = settings_files(graph.index);
    let is_near = |file: &File| {
        is_within(&file.path, folder)
            || file.projects.iter().any(|&id| containers.iter().any(|container| container.project == Some(id)))
    };
    let mut lines: Vec<_> = keys
        .iter()
        .filter(|(file, key, _)| {
            is_near(file)
                && Some(normalized(key)).is_some_and(|key| key == wanted || key.starts_with(&format!("{wanted}:")))
        })
        .collect();
    lines.dedup_by_key(|(file, ..)| &file.path);
    found.related.extend(lines.iter().map(|(file, key, line)| Related {
        relation: "setting",
        name: key.clone(),
        at: Location { path: file.path.to_string(), line: *line },
    }));
    found.related.extend(bound_types.iter().flat_map(|of| options_consumers(graph, of)).map(|at| Related {
        name: at.owner().and_then(|owner| owner.nearest_type()).map(|class| class.short_name()).unwrap_or_default(),
        ..Related::at("consumer", at)
    }));
    found.related.sort_by_key(|related| related.relation != "setting");
    found.related.dedup();

    (found.status, found.note) = match (found.targets.is_empty(), found.related.is_empty()) {
        (false, _) => (Status::Wired, None),
        (true, false) => (
            Status::Unknown,
            Some("no code of this workspace was seen to read it as a whole; a framework or package may".to_owned()),
        ),
        (true, true) => (Status::None, Some("no code reads it and no settings file has it".to_owned())),
    };
    let unread: Vec<_> = unreadable
        .iter()
        .filter(|(file, _)| is_near(file))
        .map(|(file, line)| format!("{}:{line}", file.path))
        .collect();
    if !unread.is_empty() {
        let doubt = format!("it may be set in {}, which cannot be read as JSON", unread.join(" or "));
        let known = if found.status == Status::None { None } else { found.note.take() };
        found.note = Some(known.map_or_else(|| doubt.clone(), |known| format!("{known}; {doubt}")));
        found.status = if found.status == Status::None { Status::Unknown } else { found.status };
    }
    if found.status == Status::None {
        let known = settings().map(|(_, setting)| &setting.section).chain(keys.iter().map(|(_, key, _)| key));
        let mut near: Vec<_> = known
            .filter(|key| {
                normalized(key).ends_with(&format!(":{wanted}")) || strsim::osa_distance(&normalized(key), &wanted) <= 2
            })
            .cloned()
            .collect();
        near.sort();
        near.dedup();
        found.suggestions = near.into_iter().take(MAX_SUGGESTIONS).collect();
    }
    found
}

/// Follows the rest of a key through an options type. The inner value names the property, unless the key is the type's
/// own.
fn property_at<'s>(graph: &WiredGraph<'s>, options: &Type<'s>, below: &str) -> Option<Option<String>> {
    let Some(first) = below.split(':').find(|part| !part.is_empty()) else { return Some(None) };
    let mut members = graph
        .lineage(options)
        .into_iter()
        .filter_map(|holder| holder.symbol())
        .flat_map(|holder| graph.members(holder));
    members
        .find(|member| member.name().to_lowercase() == first)
        .map(|property| Some(format!("property {}", property.name())))
}

/// The places outside tests that ask for `IOptions<T>` or its kin.
fn options_consumers<'s>(graph: &WiredGraph<'s>, options: &Type<'s>) -> Vec<Code<'s>> {
    let is_asked = |wrapper: Code| {
        wrapper.name().starts_with("IOptions") && wrapper.parent().is_some_and(|asker| asker.kind() != Kind::Returns)
    };
    let uses = graph
        .index
        .uses_of(options.name())
        .filter(|name| !graph.index.projects.is_test(name.file) && name.parent().is_some_and(is_asked));
    uses.filter(|name| graph.type_written_as(*name).has_definition_of(options)).collect()
}
