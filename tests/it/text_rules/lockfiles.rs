use super::{Files, NOTHING, found, staged};

/// Each edit is what to replace in the manifest, by what, and the line of the finding if any.
#[track_caller]
fn check(files: Files<'_>, edits: &[(&str, &str, Option<usize>)]) {
    let (path, manifest) = files[0];
    let repo = staged(files, &[]);
    for (old, new, line) in edits {
        assert!(manifest.contains(old), "{old}");
        super::stage(&repo, &[(path, &manifest.replace(old, new))]);
        let place = |line| if line == 0 { path.to_owned() } else { format!("{path}:{line}") };
        assert_eq!(
            super::in_staged(&repo, "lockfile"),
            Vec::from_iter(line.map(place)),
            "{old} to {new}"
        );
    }
}

const CARGO_LOCK: &str = "[[package]]\nname = \"log\"\nversion = \"0.4.20\"\nsource = \"registry\"\n\n\
    [[package]]\nname = \"shop\"\nversion = \"1.0.0\"\ndependencies = [\"log\"]\n";
const CARGO: &str =
    "[package]\nname = \"shop\"\nversion = \"1.0.0\"\n[dependencies]\nlog = \"0.4\"\n";
const PACKAGE: &str = "{\n\"name\": \"shop\",\n\"version\": \"1.0.0\",\n\"dependencies\": {\n\"qs\": \"^6.1.0\"\n}\n}\n";

#[test]
fn cargo() {
    let edits = [
        ("1.0.0", "1.1.0", Some(3)),
        ("0.4", "0.5", Some(5)),
        ("0.4", "0.4.10", None),
        ("log = ", "anyhow = \"1\"\nlog = ", Some(5)),
        ("log = \"0.4\"", "", Some(0)),
        ("log = \"0.4\"", "trace = { package = \"log\", version = \"0.4\" }", None),
    ];
    check(&[("Cargo.toml", CARGO), ("Cargo.lock", CARGO_LOCK)], &edits);
}

#[test]
fn a_cargo_workspace_covers_its_members_only() {
    let root =
        [("Cargo.toml", "[workspace]\nmembers = [\"crates/*\"]\n"), ("Cargo.lock", CARGO_LOCK)];
    check(&[("crates/shop/Cargo.toml", CARGO), root[0], root[1]], &[("0.4", "0.5", Some(5))]);
    check(&[("fuzz/Cargo.toml", CARGO), root[0], root[1]], &[("0.4", "0.5", None)]);
}

#[test]
fn npm() {
    let new = r#"{"packages": {"": {"version": "1.0.0", "dependencies": {"qs": "^6.1.0"}}}}"#;
    let edits = [
        ("1.0.0", "2.0.0", Some(3)),
        ("6.1.0", "7.0.0", Some(5)),
        ("shop\",", "shop\", \"private\": true,", None),
    ];
    check(&[("package.json", PACKAGE), ("package-lock.json", new)], &edits);
    let old = r#"{"version": "1.0.0", "dependencies": {"qs": {"version": "6.5.0"}}}"#;
    check(
        &[("package.json", PACKAGE), ("package-lock.json", old)],
        &[edits[0], edits[1], ("6.1.0", "6.2.0", None)],
    );
}

#[test]
fn pnpm_and_yarn_do_not_record_the_own_version() {
    let edits = [("1.0.0", "2.0.0", None), ("6.1.0", "7.0.0", Some(5))];
    let pnpm = "importers:\n  .: {}\n  apps/shop:\n    dependencies:\n      qs:\n        specifier: ^6.1.0\n";
    check(&[("apps/shop/package.json", PACKAGE), ("pnpm-lock.yaml", pnpm)], &edits);
    for yarn in [
        "# yarn lockfile v1\n\nqs@^6.0.0, qs@^6.1.0:\n  version \"6.5.0\"\n",
        "\n__metadata:\n  version: 8\n\n\"qs@npm:^6.0.0, qs@npm:^6.1.0\":\n  version: 6.5.0\n",
    ] {
        check(&[("package.json", PACKAGE), ("yarn.lock", yarn)], &edits);
    }
}

#[test]
fn uv_and_poetry() {
    let project = "[project]\nname = \"My_Shop\"\nversion = \"1.0\"\ndependencies = [\"Flask[async] >=2, <4\"]\n";
    let uv = "[[package]]\nname = \"my-shop\"\nversion = \"1.0\"\n[package.metadata]\n\
        requires-dist = [{ name = \"flask\", specifier = \">=2,<4\" }]\n";
    let edits = [("1.0", "1.1", Some(3)), (">=2", ">=3", Some(4)), (">=2, <4", "<4,>=2.0", None)];
    check(&[("pyproject.toml", project), ("uv.lock", uv)], &edits);

    let project = "[tool.poetry]\nversion = \"1.0\"\n[tool.poetry.dependencies]\npython = \"^3.9\"\nFlask = \"^2.0\"\n";
    let poetry = "[[package]]\nname = \"flask\"\nversion = \"2.3.0\"\n";
    let edits = [("1.0", "1.1", None), ("^2.0", "^3.0", Some(5)), ("^2.0", "^2.1", Some(0))];
    check(&[("pyproject.toml", project), ("poetry.lock", poetry)], &edits);
}

#[test]
fn go() {
    let module = "module shop\n\ngo 1.22\n\nrequire (\n\tshop.io/log v1.2.0 // indirect\n)\n";
    let replaced = ")\nrequire shop.io/own v0.0.0\nreplace shop.io/own => ./own";
    let edits = [("v1.2.0", "v1.3.0", Some(6)), ("1.22", "1.23", None), (")", replaced, None)];
    check(&[("go.mod", module), ("go.sum", "shop.io/log v1.2.0/go.mod h1:x=\n")], &edits);
}

#[test]
fn bundler() {
    let gemfile = "gem \"rails\", \"~> 7.0\", require: false\ngroup :test do\n  gem 'rspec'\nend\n";
    let lock = "GEM\n  specs:\n\nDEPENDENCIES\n  rails (~> 7.0)\n  rspec!\n\nBUNDLED WITH\n";
    let edits = [
        ("7.0", "7.1", Some(1)),
        ("end", "  gem 'vcr'\nend", Some(4)),
        ("end", "  gem 'wdm' if Gem.win_platform?\nend", None),
        ("gem 'rspec'", "", Some(0)),
    ];
    check(&[("Gemfile", gemfile), ("Gemfile.lock", lock)], &edits);
}

#[test]
fn an_updated_lockfile_and_an_old_disagreement_are_quiet() {
    let (manifest, lock) = (CARGO.replace("1.0.0", "2.0.0"), CARGO_LOCK.replace("1.0.0", "2.0.0"));
    let before = [("Cargo.toml", CARGO), ("Cargo.lock", CARGO_LOCK)];
    assert_eq!(
        found("lockfile", &before, &[("Cargo.toml", &manifest), ("Cargo.lock", &lock)]),
        NOTHING
    );
    let after = [("Cargo.toml", &*manifest.replace("0.4", "0.4.1"))];
    assert_eq!(found("lockfile", &[("Cargo.toml", &manifest), before[1]], &after), NOTHING);
    assert_eq!(found("lockfile", &before, &[("Cargo.lock", &lock)]), ["Cargo.toml:3"]);
}
