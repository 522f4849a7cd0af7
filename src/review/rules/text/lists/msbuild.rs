//! .NET and Visual C++ projects, and their solutions.

use super::Kind;
use super::item::Item;
use crate::data::xml::{self, Element};
use crate::data::{Failure, Lines};
use crate::paths;
use crate::text::percent_decoded;
use crate::words::listed;

pub const PROJECT: Kind = Kind {
    language: None,
    sources: "cs vb fs xaml resx c cc cpp",
    takes_all,
    ignores_case: true,
    read: read_project,
};
pub const SOLUTION: Kind =
    Kind { language: Some("solution syntax"), sources: "", read: read_solution, ..PROJECT };

/// The items whose absence fails a build.
const INPUTS: &str = "Compile ClCompile ResourceCompile EmbeddedResource Resource Page \
    ApplicationDefinition ProjectReference AvaloniaResource AndroidResource";

/// An SDK does, but for F#, where the order of the files counts.
fn takes_all(path: &str, text: &str) -> bool {
    let is_off = ["EnableDefaultItems>false", "EnableDefaultCompileItems>false"];
    (text.contains(" Sdk=") || text.contains("<Sdk "))
        && paths::extension(path) != "fsproj"
        && !is_off.iter().any(|it| text.contains(it))
}

fn item(from: &str, written: &str, line: usize) -> Option<Item> {
    let written =
        written.trim().trim_start_matches("$(MSBuildThisFileDirectory)").replace('\\', "/");
    // NuGet fills this folder.
    let is_restored = written.contains("../packages/") || written.starts_with("packages/");
    Item::exact(paths::folder(from), &percent_decoded(&written), line).filter(|_| !is_restored)
}

fn read_project(path: &str, text: &str) -> Result<Vec<Item>, Failure> {
    let Some(document) = xml::document(text)? else { return Ok(Vec::new()) };
    let (lines, mut items) = (Lines::of(text), Vec::new());
    for element in document.descendants() {
        let is_conditional = |it: Element<'_>| {
            it.tag_name().name() == "Target"
                || it.attribute("Condition").is_some_and(|it| it.to_lowercase().contains("exists"))
        };
        let written = inputs(element).filter(|_| !element.ancestors().any(is_conditional));
        let line = lines.at(element.range().start);
        items.extend(written.unwrap_or_default().split(';').filter_map(|it| item(path, it, line)));
    }
    Ok(items)
}

fn inputs(element: Element<'_>) -> Option<&str> {
    let setting = |name| {
        let child = xml::elements(element).find(|it| it.tag_name().name() == name);
        element.attribute(name).or_else(|| child?.text())
    };
    match element.tag_name().name() {
        "Project" => element.attribute("Path"),
        "Import" if element.attribute("Sdk").is_none() => element.attribute("Project"),
        "ApplicationIcon" | "ApplicationManifest" => element.text(),
        "None" | "Content" if setting("CopyToOutputDirectory")? != "Never" => {
            element.attribute("Include")
        }
        tag => element.attribute("Include").filter(|_| listed(INPUTS, tag)),
    }
}

fn read_solution(path: &str, text: &str) -> Result<Vec<Item>, Failure> {
    let (mut items, mut open) = (Vec::new(), None);
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        if line == "EndProject" {
            open = None;
        } else if let Some(start) =
            open.filter(|_| line.starts_with("Project(") || line == "Global")
        {
            return Err(Failure::at(start, "Project has no EndProject"));
        } else if line.starts_with("Project(") {
            open = Some(number);
            // Its kind, its name and its path are in quotes. A folder of the solution has no file.
            let written =
                line.split('"').nth(5).filter(|it| paths::extension(it).ends_with("proj"));
            items.extend(written.and_then(|it| item(path, it, number)));
        }
    }
    Ok(items)
}
