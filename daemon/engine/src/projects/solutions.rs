//! The projects that `.sln`, `.slnx` and `.slnf` files list.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::formats::{parse_json, parse_xml};
use crate::index::Index;
use crate::paths::{extension_of, folder_of};

pub struct Listed {
    /// As the solution has it.
    pub written: String,
    /// Relative to the workspace, and in lower case, since solutions are written where case does not matter.
    pub path: String,
}

/// Which solution builds each project. Where several list one, it is the one nearest the root.
pub struct Solutions {
    /// By a project's path in lower case: its solution, and its path as that has it.
    listed: BTreeMap<String, (Arc<str>, String)>,
}

impl Solutions {
    pub fn of(index: &Index) -> Self {
        let mut files: Vec<_> =
            index.files.values().filter(|file| file.path.ends_with(".sln") || file.path.ends_with(".slnx")).collect();
        files.sort_by_key(|file| (file.path.matches('/').count(), &file.path));
        let mut listed = BTreeMap::new();
        for file in files {
            for project in listed_in(&file.path, file.text().as_str()).unwrap_or_default() {
                listed.entry(project.path).or_insert_with(|| (file.path.clone(), project.written));
            }
        }
        Self { listed }
    }

    pub fn is_empty(&self) -> bool {
        self.listed.is_empty()
    }

    /// The solution that lists a project, and the project's path as it is written there.
    pub fn listing(&self, project: &str) -> Option<(&str, &str)> {
        self.listed.get(&project.to_lowercase()).map(|(solution, written)| (&**solution, &**written))
    }

    /// The solution that lists a project, or one that references it.
    pub fn building(&self, index: &Index, project: &str) -> Option<&str> {
        let through_consumer = || {
            let id = index.projects.find(project)?;
            index.projects.all.iter().filter(|other| other.sees(id)).find_map(|other| self.listing(&other.path))
        };
        self.listing(project).or_else(through_consumer).map(|(solution, _)| solution)
    }
}

/// The project files that the solution at `path` lists.
pub fn listed_in(path: &str, text: &str) -> Result<Vec<Listed>, String> {
    let written = match &*extension_of(path) {
        "sln" => in_classic(text),
        "slnx" => in_xml(text)?,
        "slnf" => in_filter(text)?,
        _ => return Err("it is not a .sln, .slnx or .slnf file".to_owned()),
    };
    let listed = |written: String| Listed { path: normalized(&format!("{}/{written}", folder_of(path))), written };
    Ok(written.into_iter().filter(|project| extension_of(project).ends_with("proj")).map(listed).collect())
}

/// From lines such as `Project("{TYPE}") = "Name", "src\Name.csproj", "{ID}"`.
fn in_classic(text: &str) -> Vec<String> {
    let entries = text.split(['\r', '\n']).filter(|line| line.trim_start().starts_with("Project("));
    entries.filter_map(|line| line.split('"').nth(5)).map(str::to_owned).collect()
}

fn in_xml(text: &str) -> Result<Vec<String>, String> {
    let document = parse_xml(text)?;
    let entries = document.descendants().filter(|node| node.has_tag_name("Project"));
    Ok(entries.filter_map(|entry| entry.attribute("Path")).map(str::to_owned).collect())
}

/// A filter names its projects as its solution does, from that one's folder.
fn in_filter(text: &str) -> Result<Vec<String>, String> {
    let json = parse_json(text)?;
    let solution = json["solution"]["path"].as_str().ok_or("it has no `solution.path`")?;
    let projects = json["solution"]["projects"].as_array().into_iter().flatten().filter_map(|path| path.as_str());
    Ok(projects.map(|project| format!("{solution}/../{project}")).collect())
}

fn normalized(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/").to_lowercase()
}
