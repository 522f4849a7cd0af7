use super::{NOTHING, found, in_staged, random, stage, staged, token};

#[test]
fn a_token_blocks_and_is_neither_printed_nor_stored() {
    let repo = staged(&[], &[("app.py", &format!("import os\nKEY = '{}'\n", token()))]);
    for format in ["text", "json", "sarif", "github"] {
        let review = repo.jarvis(&format!("review --staged --format {format}"));
        review.exits(1).says("GitHub token").omits(&random(12));
    }
    repo.sh(&format!("grep -rl {} .git/jarvis", random(12))).exits(1);
}

#[test]
fn no_kind_of_file_hides_a_token() {
    let line = format!("key = '{}'\n", token());
    let minified = format!("{}{line}", "a=1;".repeat(50_000));
    let huge = format!("{}{line}", "padding padding padding\n".repeat(200_000));
    let files = [
        (".gitattributes", "*.dat -diff\nmade/** linguist-generated\n"),
        ("a.dat", &line),
        ("app.min.js", &minified),
        ("huge.sql", &huge),
        ("made/api.py", &line),
        ("vendor/lib.go", &line),
    ];
    let expected =
        ["a.dat:1!", "app.min.js:1!", "huge.sql:200001!", "made/api.py:1!", "vendor/lib.go:1!"];
    assert_eq!(in_staged(&staged(&[], &files), "secret"), expected);
}

#[test]
fn every_encoding_gives_the_right_line() {
    let text = format!("caf\u{e9}\r\n\r\nkey = {}\r\n", token());
    let repo = staged(&[], &[("bom.txt", &format!("\u{feff}{text}"))]);
    let units =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    repo.write("utf16.txt", units);
    repo.write("latin1.txt", text.chars().map(|c| u8::try_from(c).unwrap()).collect::<Vec<_>>());
    stage(&repo, &[]);
    assert_eq!(in_staged(&repo, "secret"), ["bom.txt:3!", "latin1.txt:3!", "utf16.txt:3!"]);
}

#[test]
fn a_private_key_blocks_except_in_tests_and_again_when_replaced() {
    let key =
        |body: &str| format!("-----BEGIN {0}-----\n{body}\n-----END {0}-----\n", "EC PRIVATE KEY");
    let (old, new) = (key(&random(64)), key(&random(70)[6..]));
    let after = [("deploy.pem", &*new), ("tests/server.key", &key(&random(70)[3..]))];
    assert_eq!(
        found("secret", &[("deploy.pem", &old)], &after),
        ["deploy.pem:1!", "tests/server.key:1"]
    );
}

#[test]
fn doubtful_kinds_only_warn() {
    let text =
        format!("url = 'postgres://app:{}@db.shop.io/x'\napi_key = '{}'\n", random(12), random(30));
    assert_eq!(
        found("secret", &[], &[("a.py", &text), ("tests/test_a.py", &text)]),
        ["a.py:1", "a.py:2"]
    );
}

#[test]
fn an_env_file_with_a_password_blocks_and_its_template_does_not() {
    let files =
        [(".env", "PORT=80\nDB_PASSWORD=tulip-harbor\n"), (".env.example", "DB_PASSWORD=tulip\n")];
    assert_eq!(found("secret", &[], &files), [".env:2!"]);
    staged(&[], &files).jarvis("review --staged").exits(1).omits("tulip-harbor");
}

#[test]
fn marked_and_old_secrets_are_not_reported_and_a_moved_one_only_warns() {
    let with = |rest: &str| format!("key = '{}'{rest}\n", token());
    let marked = [" # gitleaks:allow", " # pragma: allowlist secret", " # jarvis:allow secret"]
        .map(with)
        .concat();
    assert_eq!(found("secret", &[], &[("a.py", &marked)]), NOTHING);
    assert_eq!(found("secret", &[("a.py", &with(""))], &[("a.py", &with(" # why"))]), NOTHING);
    assert_eq!(
        found(
            "secret",
            &[("a.py", &with(""))],
            &[
                ("a.py", "a = 1\n"),
                (
                    "b.py",
                    &with("\nb = 2\nimport something_else_entirely\nimport more_of_that_kind")
                )
            ]
        ),
        ["b.py:1"]
    );
}
