//! Shows a rule's `example.sketch` as small diffs. `tests/rules/README.md` describes the format.

use std::fmt::Write;

const POINTER: &str = "  <- here";

pub fn render(sketches: &str) -> String {
    let text = format!("\n{sketches}");
    let shown: Vec<String> = text.split("\n=== ").skip(1).map(render_one).collect();
    shown.join("\n\n")
}

fn render_one(sketch: &str) -> String {
    let (title, files) = sketch.split_once('\n').unwrap_or((sketch, ""));
    let mut body = String::new();
    for line in files.lines().skip_while(|line| !line.starts_with("== ")) {
        let line = match line.split_at_checked(1).unwrap_or((" ", "")) {
            ("=", _) => header(line.trim_start_matches("== ")),
            ("!", text) => format!("  + {text}{POINTER}"),
            ("?", text) => format!("    {text}{POINTER}"),
            (mark, text) => format!("  {mark} {text}"),
        };
        let _ = write!(body, "\n  {}", line.trim_end());
    }
    let verdict = if body.contains(POINTER) { "Reported" } else { "Not reported" };
    format!("{verdict}: {title}{body}")
}

fn header(header: &str) -> String {
    let flagged = header.strip_suffix(']').and_then(|it| it.rsplit_once(" ["));
    let (path, flags) = flagged.unwrap_or((header, ""));
    let has = |flag: &str| flags.split(',').any(|it| it.trim() == flag);
    let mode = if has("executable") { " (executable)" } else { "" };
    format!("{path}{mode}{}", if has("reported") { POINTER } else { "" })
}
