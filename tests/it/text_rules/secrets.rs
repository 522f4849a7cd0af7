use super::{in_staged, random, stage, staged, token};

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
fn the_password_in_an_env_file_is_not_printed() {
    let files =
        [(".env", "PORT=80\nDB_PASSWORD=tulip-harbor\n"), (".env.example", "DB_PASSWORD=tulip\n")];
    staged(&[], &files).jarvis("review --staged").exits(1).omits("tulip-harbor");
}

#[test]
fn the_private_key_of_dotenvx_blocks_in_any_file_and_its_public_key_does_not() {
    let key = "9f3a7c1e5b8d2046".repeat(4);
    let files = [
        (".env.keys", &*format!("DOTENV_PRIVATE_KEY_PRODUCTION={key}\n")),
        ("compose.yml", &format!("a: 1\nDOTENV_PRIVATE_KEY: \"{key},{key}\"\n")),
        ("public.yml", &format!("DOTENV_PUBLIC_KEY: 03{key}\n")),
    ];
    let repo = staged(&[], &files);
    assert_eq!(in_staged(&repo, "secret"), [".env.keys:1!", "compose.yml:2!"]);
    repo.jarvis("review --staged").exits(1).omits(&key[..16]);
}
