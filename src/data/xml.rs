//! XML as a tree, in which an element has a key if its format gives it one.

use roxmltree::{Document, Error};

use super::{DEEPEST, Failure, Lines, Node, Value};

pub type Element<'a> = roxmltree::Node<'a, 'a>;

/// `None` for a fragment: the file that includes it, or a DTD elsewhere, supplies what it lacks.
pub fn document(text: &str) -> Result<Option<Document<'_>>, Failure> {
    // The parser recurses, so the depth is bounded first.
    let mut depth = 0_usize;
    for tag in text.split('<').skip(1).filter(|tag| !tag.starts_with(['!', '?'])) {
        let is_empty = tag.split_once('>').is_some_and(|(inside, _)| inside.ends_with('/'));
        depth = if tag.starts_with('/') {
            depth.saturating_sub(1)
        } else {
            depth + usize::from(!is_empty)
        };
        if depth > DEEPEST {
            return Err(Failure::TooDeep);
        }
    }
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    match Document::parse_with_options(text, options) {
        Ok(document) => Ok(Some(document)),
        Err(Error::UnknownNamespace(..) | Error::NoRootNode) => Ok(None),
        Err(Error::UnknownEntityReference(..)) if text.contains("<!DOCTYPE") => Ok(None),
        Err(error) => {
            let at_end = matches!(error, Error::UnclosedRootNode | Error::UnexpectedEndOfStream);
            let line = if at_end { text.lines().count() } else { error.pos().row as usize };
            let cause = error.to_string().replace(&format!(" at {}", error.pos()), "");
            Err(Failure::Invalid { line, cause })
        }
    }
}

pub fn elements(parent: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    parent.children().filter(Element::is_element)
}

/// The children of the root. Those with no key have the empty one.
pub(super) fn parse(text: &str) -> Result<Node, Failure> {
    Ok(match document(text)? {
        Some(document) => convert(document.root_element(), &Lines::of(text)),
        None => Node::of_documents(Vec::new()),
    })
}

fn convert(element: Element<'_>, lines: &Lines) -> Node {
    let is_text = matches!(element.tag_name().name(), "string" | "String" | "item");
    let value = if is_text || element.first_element_child().is_none() {
        let pieces = element.descendants().filter(Element::is_text).filter_map(|it| it.text());
        Value::Scalar(pieces.collect())
    } else if let Some(value) =
        elements(element).find(|it| is_resx(element) && it.has_tag_name("value"))
    {
        convert(value, lines).value
    } else {
        let entry = |child| (key(child).unwrap_or_default(), convert(child, lines));
        Value::Map(elements(element).map(entry).collect())
    };
    Node { line: lines.at(element.range().start), value }
}

fn is_resx(element: Element<'_>) -> bool {
    element.has_tag_name("data") && element.parent().is_some_and(|it| it.has_tag_name("root"))
}

/// What no sibling may share, in Android resources, `.resx`, property lists, XAML and .NET projects.
fn key(element: Element<'_>) -> Option<String> {
    let (tag, parent) = (element.tag_name().name(), element.parent()?);
    let key = match parent.tag_name().name() {
        "resources" if parent.parent()?.is_root() => return android_key(element),
        "plurals" => element.attribute("quantity"),
        "style" if tag == "item" => element.attribute("name"),
        "root" if is_resx(element) => element.attribute("name"),
        "dict" => element.prev_sibling_element().filter(|it| it.has_tag_name("key"))?.text(),
        "ItemGroup" if element.attribute("Condition").is_none() => {
            let is_unique =
                ["Compile", "EmbeddedResource", "Page", "PackageReference", "PackageVersion"];
            let item = element.attribute("Include").filter(|_| is_unique.contains(&tag))?;
            return Some(format!("{tag} {item}"));
        }
        _ => {
            let is_xaml = |space: &str| space.ends_with("/xaml");
            let mut attributes = element.attributes();
            attributes
                .find(|it| it.name() == "Key" && it.namespace().is_some_and(is_xaml))
                .map(|it| it.value())
        }
    };
    key.map(str::to_owned)
}

/// As in `string/title`.
fn android_key(element: Element<'_>) -> Option<String> {
    let kind = match element.tag_name().name() {
        "item" => element.attribute("type")?,
        "string-array" | "integer-array" => "array",
        kind @ ("string" | "plurals" | "array" | "color" | "dimen" | "bool" | "integer"
        | "drawable" | "style" | "fraction") => kind,
        _ => return None,
    };
    // An id may be declared again, and a product or a flag picks among several values.
    let is_variant = element.attributes().any(|it| match it.name() {
        "product" => it.value() != "default",
        name => name == "featureFlag",
    });
    (kind != "id" && !is_variant).then_some(format!("{kind}/{}", element.attribute("name")?))
}
