//! The C# projects that a `.sln`, `.slnx` or `.slnf` file lists, and those that they need.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use fuse_engine::formats::{parse_json, parse_xml};
use fuse_engine::paths::{extension_of, file_name_of, folder_of};
use fuse_engine::projects::shapes_projects;
use fuse_engine::source::decode;

use crate::access::relative;

/// Relative to the root, and in lower case.
pub fn projects(root: &Path, name: &str) -> anyhow::Result<BTreeSet<String>> {
    let file =
        dunce::canonicalize(root.join(name.replace('\\', "/"))).with_context(|| format!("the solution {name}"))?;
    let path = relative(&file, root).with_context(|| format!("the solution {name} is outside the workspace"))?;
    let read = || fs::read(&file).map(|bytes| decode(&bytes));
    let listed = match &*extension_of(&path) {
        "sln" => read().map(|text| Ok(in_classic(&text))),
        "slnx" => read().map(|text| in_xml(&text)),
        "slnf" => read().map(|text| in_filter(&text)),
        _ => bail!("the solution {name} is not a .sln, .slnx or .slnf file"),
    };
    let listed = listed.map_err(anyhow::Error::from).flatten().with_context(|| format!("the solution {name}"))?;
    let paths = listed.iter().map(|project| normalized(&format!("{}/{project}", folder_of(&path))));
    let projects: BTreeSet<_> = paths.filter(|project| extension_of(project) == "csproj").collect();
    ensure!(!projects.is_empty(), "the solution {name} lists no C# project");
    Ok(projects)
}

/// A project is needed if a needed one, or any file that projects import, spells its file name. That is too
/// generous rather than too strict, since an error in a needed project which was left out would go unreported.
pub fn unneeded<'a>(
    root: &Path,
    listed: &BTreeSet<String>,
    files: impl Iterator<Item = &'a String>,
) -> BTreeSet<String> {
    let is_unlisted = |path: &String| extension_of(path) == "csproj" && !listed.contains(&path.to_lowercase());
    let (mut unneeded, mut unread): (BTreeSet<_>, BTreeSet<_>) =
        files.filter(|path| shapes_projects(path)).cloned().partition(is_unlisted);
    while let Some(path) = unread.pop_first() {
        let text = decode(&fs::read(root.join(path)).unwrap_or_default()).to_lowercase();
        // A wildcard or a property could stand for any name.
        let names_any = text.contains("*.csproj") || text.contains(").csproj");
        unread.extend(unneeded.extract_if(.., |other| names_any || text.contains(&file_name_of(other).to_lowercase())));
    }
    unneeded
}

/// From lines such as `Project("{TYPE}") = "Name", "src\Name.csproj", "{ID}"`.
fn in_classic(text: &str) -> Vec<String> {
    let entries = text.split(['\r', '\n']).filter(|line| line.trim_start().starts_with("Project("));
    entries.filter_map(|line| line.split('"').nth(5)).map(str::to_owned).collect()
}

fn in_xml(text: &str) -> anyhow::Result<Vec<String>> {
    let document = parse_xml(text).map_err(anyhow::Error::msg)?;
    let entries = document.descendants().filter(|node| node.has_tag_name("Project"));
    Ok(entries.filter_map(|entry| entry.attribute("Path")).map(str::to_owned).collect())
}

/// A filter names its projects as its solution does, from that one's folder.
fn in_filter(text: &str) -> anyhow::Result<Vec<String>> {
    let json = parse_json(text).map_err(anyhow::Error::msg)?;
    let solution = json["solution"]["path"].as_str().context("it has no `solution.path`")?;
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
