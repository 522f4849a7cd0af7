use super::{NOTHING, found, staged};

#[test]
fn broken_data_is_found_at_its_line() {
    let files = [
        ("a.json", "{\n\"a\": 1\n\"b\": 2\n}\n"),
        ("b.json", "{\n\"a\": [1,\n2,]\n}\n"),
        ("c.yml", "a:\n  b: 1\n   c: 2\n"),
        ("d.toml", "a = 1\nb = \n"),
        ("e.xml", "<a>\n<b>\n</a>\n"),
        ("package.json", "{\n// why\n}\n"),
    ];
    let expected = ["a.json:2", "b.json:3", "c.yml:3", "d.toml:2", "e.xml:3", "package.json:2"];
    assert_eq!(found("syntax", &[], &files), expected);
}

#[test]
fn dialects_templates_and_old_errors_are_not() {
    let files = [
        ("tsconfig.json", "{\"a\": 1,}\n"),
        ("notes.json", "{ // why\n\"a\": 1,\n}\n"),
        ("records.json", "{\"a\": 1}\n{\"a\": 2}\n"),
        ("chart.yaml", "{{- if .Values.on }}\na: {{ .Values.a }}\n{{- end }}\n"),
        ("stack.yml", "a: !Ref b\n---\nc: &x 1\nd: *x\n"),
        ("testdata/cut.json", "{"),
        ("old.json", "{{ more"),
    ];
    assert_eq!(found("syntax", &[("old.json", "{")], &files), NOTHING);
}

#[test]
fn nesting_past_the_limit_is_a_named_skip() {
    let repo = staged(&[], &[("deep.json", &"[".repeat(50_000))]);
    repo.jarvis("review --staged").ok().says("skipped deep.json: nested over 200 deep");
}

#[test]
fn a_key_is_a_duplicate_only_within_one_mapping() {
    let before = [("old.yml", "a: 1\na: 2\n")];
    let after = [
        ("a.json", "{\"a\": {\"x\": 1},\n\"b\": {\"x\": 1},\n\"a\": 2}\n"),
        ("b.yml", "- a: 1\n- a: 1\n  b: 2\n  b: 3\n"),
        ("c.properties", "a=1\n# a=2\na=3\n"),
        ("old.yml", "a: 1\na: 3\n"),
    ];
    assert_eq!(found("duplicate-key", &before, &after), ["a.json:3", "b.yml:4", "c.properties:3"]);
}

#[test]
fn a_workflow_that_would_not_start_is_found() {
    let path = ".github/workflows/ci.yml";
    let good = "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - id: one\n        run: make\n      - run: echo ${{ steps.one.outputs.x }}\n";
    assert_eq!(found("workflow", &[], &[(path, good)]), NOTHING);
    let bad = good
        .replace("id: one", "id: two")
        .replace("    steps:", "    needs: biuld\n    enviroment: x\n    steps:");
    assert_eq!(
        found("workflow", &[(path, good)], &[(path, &bad)]),
        [10, 5, 6].map(|it| format!("{path}:{it}"))
    );
}
