use super::{GONE, NOTHING, found, in_staged, stage, staged};

#[test]
fn configured_paths_have_to_exist() {
    let files = [
        (
            ".github/workflows/ci.yml",
            "steps:\n  - run: bash scripts/test.sh\n  - run: ./scripts/there.sh\n",
        ),
        ("Dockerfile", "FROM x\nCOPY --chown=a scripts entry.sh /app/\nCOPY --from=b made /app/\n"),
        ("Makefile", "all:\n\tpython3 scripts/gen.py\n"),
        ("index.html", "<script src=\"/app.js\"></script>\n<img src=\"logo.png\">\n"),
        (
            "package.json",
            "{\"scripts\": {\n\"a\": \"node scripts/a.js\",\n\"b\": \"node dist/b.js\"}}\n",
        ),
        ("scripts/there.sh", ". \"$(dirname \"$0\")/lib.sh\"\n"),
        ("src/lib.rs", "const A: &str = include_str!(\"a.sql\");\n"),
        ("web/app.ts", "export {};\n"),
    ];
    let expected = [
        ".github/workflows/ci.yml:2",
        "Dockerfile:2",
        "Makefile:2",
        "index.html:2",
        "package.json:2",
        "scripts/there.sh:1",
        "src/lib.rs:1",
    ];
    assert_eq!(found("missing-path", &[], &files), expected);
}

#[test]
fn what_is_made_fetched_or_ignored_need_not_exist() {
    let script = "curl -o get.sh https://shop.io/get\nsh get.sh\n. ./local.sh\nbash \"$HOME/x.sh\"\necho run sh other.sh\n";
    assert_eq!(
        found("missing-path", &[], &[("run.sh", script), (".gitignore", "local.*\n")]),
        NOTHING
    );
}

#[test]
fn a_forgotten_git_add_blocks_and_is_named() {
    let files = [
        ("Dockerfile", "COPY entry.sh /\n"),
        ("README.md", "[a](docs/my%20guide.md)\n"),
        ("a.py", "open('rates.csv')\n"),
    ];
    let repo = staged(&[], &files);
    for path in ["entry.sh", "docs/my guide.md", "rates.csv"] {
        repo.write(path, "x\n");
    }
    assert_eq!(in_staged(&repo, "missing-path"), ["Dockerfile:1!", "a.py:1"]);
    repo.jarvis("review --staged")
        .exits(1)
        .says("git add entry.sh")
        .says("git add 'docs/my guide.md'");
    repo.git("commit -qm Forgetful").ok();
    repo.jarvis("review HEAD").ok().omits("git add");
}

#[test]
fn links_and_anchors_have_to_lead_somewhere() {
    let readme = "# Shop\n[a](docs/guide.md#set-up-the-cli)\n[b](docs/guide.md#nope)\n[c](docs/gone.md)\n\
        [d](#shop) [e](../../issues) [f](https://shop.io/x.md) [g](docs)\n`[h](code.md)`\n[i](docs/a b.md)\n<img src=\"no.png\">\n";
    let files = [
        ("README.md", readme),
        ("docs/guide.md", "## Set up the `CLI`!\n[route](../api/)\n"),
        ("docs/a b.md", "x\n"),
    ];
    assert_eq!(
        found("broken-link", &[], &files),
        ["README.md:3", "README.md:4", "README.md:7", "README.md:8"]
    );
}

#[test]
fn a_label_has_to_be_defined() {
    let text = "See [a][one] and a[0][1].\n\nSee [b][two].\n\n[one]: https://shop.io\n";
    assert_eq!(found("broken-link", &[], &[("a.md", text)]), ["a.md:3"]);
}

#[test]
fn a_reworded_heading_or_a_move_breaks_old_links() {
    let before = [("a.md", "# Usage\n[up](#usage)\n"), ("b.md", "[use](a.md#usage)\n")];
    assert_eq!(
        found("broken-link", &before, &[("a.md", "# Use\n[up](#usage)\n")]),
        ["a.md:2", "b.md:1"]
    );
    assert_eq!(
        found("broken-link", &before, &[("b.md", GONE), ("docs/b.md", before[1].1)]),
        ["docs/b.md:1"]
    );
}

#[test]
fn a_lost_file_is_traced_to_what_still_names_it() {
    let before = [
        ("scripts/deploy.sh", "echo deploying\n"),
        ("scripts/other.sh", "true\n"),
        ("CHANGELOG.md", "Added scripts/deploy.sh\n"),
        ("Makefile", "# this was deploy.sh\nship:\n\t./scripts/deploy.sh\n"),
        ("docs/ship.md", "Run `scripts/deploy.sh`.\n"),
        ("docs/other.md", "See scripts/deploy.sh.in, redeploy.sh and https://else.io/deploy.sh\n"),
    ];
    let expected = ["Makefile:3", "docs/ship.md:1"];
    assert_eq!(found("stale-path", &before, &[("scripts/deploy.sh", GONE)]), expected);
    let moved = [("scripts/deploy.sh", GONE), ("tools/deploy.sh", before[0].1)];
    assert_eq!(found("stale-path", &before, &moved), expected);
}

#[test]
fn a_namesake_or_a_newly_ignored_file_is_not_stale() {
    let before = [
        ("a/index.js", "1\n"),
        ("b/index.js", "2\n"),
        ("b/package.json", "{\"main\": \"index.js\"}\n"),
        ("local.cfg", "x\n"),
        ("run.sh", "cat local.cfg\n"),
    ];
    let after = [("a/index.js", GONE), ("local.cfg", GONE), (".gitignore", "*.cfg\n")];
    assert_eq!(found("stale-path", &before, &after), NOTHING);
}

#[test]
fn removed_keys_are_traced_to_their_uses() {
    let sources = [
        ("package.json", "{\"scripts\": {\"old\": \"x\"}}\n", "ci.yml", "run: npm run old\n"),
        ("Makefile", "old:\n\ttrue\n", "docs/build.md", "Run `make old`.\n"),
        ("locales/en.json", "{\"cart\": {\"old\": \"x\"}}\n", "cart.js", "t('cart.old');\n"),
        ("config/app.yml", "old_limit: 3\n", "app.py", "settings['old_limit']\n"),
        ("theme.css", ":root {\n--old: red;\n}\n", "page.css", "a { color: var(--old); }\n"),
        ("cli.py", "parser.add_argument('--old-mode')\n", "usage.md", "Pass `--old-mode`.\n"),
        (".env.example", "OLD_HOST=x\n", "db.js", "connect(process.env.OLD_HOST);\n"),
        ("main.go", "var a = os.Getenv(\"OLD_PORT\")\n", "compose.yml", "- OLD_PORT=80\n"),
    ];
    let before: Vec<_> = sources.iter().flat_map(|it| [(it.0, it.1), (it.2, it.3)]).collect();
    let rename = |text: &str| text.replace("old", "new").replace("OLD", "NEW");
    let renamed: Vec<_> = before.iter().map(|(path, text)| (*path, rename(text))).collect();
    let all: Vec<_> = renamed.iter().map(|(path, text)| (*path, text.as_str())).collect();
    let mut uses = sources.map(|it| format!("{}:1", it.2));
    uses.sort();
    assert_eq!(
        found("stale-key", &before, &all.iter().copied().step_by(2).collect::<Vec<_>>()),
        uses
    );
    assert_eq!(found("stale-key", &before, &all), NOTHING);
}

#[test]
fn an_old_version_or_line_is_found_in_its_twin() {
    let conf =
        "listen 80 default\nroot /srv/shop\nindex home.html\ngzip on always\ntimeout 30 seconds\n";
    let before = [
        ("pyproject.toml", "[project]\nversion = \"1.2.3\"\n"),
        ("shop/__init__.py", "__version__ = \"1.2.3\"\n"),
        ("web/package.json", "{\n\"version\": \"1.2.3\"\n}\n"),
        ("requirements.txt", "other==1.2.3\n"),
        ("site.blue.conf", conf),
        ("site.green.conf", conf),
    ];
    let after = [
        ("pyproject.toml", "[project]\nversion = \"1.3.0\"\n"),
        ("site.blue.conf", &conf.replace("30", "60")),
    ];
    assert_eq!(found("twin", &before, &after), ["shop/__init__.py:1", "site.green.conf:5"]);
}

#[test]
fn an_old_toolchain_or_constant_is_found_in_deployment_files() {
    let before = [
        (".nvmrc", "v18.19.0\n"),
        ("Dockerfile", "FROM node:18.19.0\n"),
        ("ci.yml", "node: [18.19.0, 20.11.0]\n"),
        ("config.py", "PORT = 8080\n"),
        ("other.py", "PORT = 8080\n"),
        ("compose.yml", "environment:\n  PORT: 8080\n"),
    ];
    let after = [(".nvmrc", "v20.11.0\n"), ("config.py", "PORT = 9090\n")];
    assert_eq!(found("twin", &before, &after), ["Dockerfile:1", "compose.yml:2"]);
}

#[test]
fn history_names_a_companion_from_ancestors_only() {
    let repo = staged(&[], &[]);
    for round in 0..10 {
        let text = format!("round {round}\n");
        stage(
            &repo,
            &[("schema.sql", &text), ("models.txt", &text), (&format!("once{round}"), &text)],
        );
        repo.commit("Together").ok();
    }
    stage(&repo, &[("schema.sql", "alone\n")]);
    repo.jarvis("review --staged").ok().says("models.txt changed in 10 of the last 10 commits");
    repo.jarvis("review HEAD~7").ok().omits("companion");
    stage(&repo, &[("models.txt", "too\n")]);
    assert_eq!(in_staged(&repo, "companion"), NOTHING);

    // Once one of them also changes alone, the other no longer implies it.
    for round in 0..3 {
        stage(&repo, &[("models.txt", &format!("alone {round}\n"))]);
        repo.commit("Apart").ok();
    }
    stage(&repo, &[("schema.sql", "again\n")]);
    assert_eq!(in_staged(&repo, "companion"), NOTHING);
}

#[test]
fn saved_history_is_used_only_for_the_commit_that_it_was_saved_at() {
    let repo = staged(&[], &[]);
    for round in 0..10 {
        let text = format!("round {round}\n");
        stage(&repo, &[("schema.sql", &text), ("models.txt", &text)]);
        repo.commit("Together").ok();
    }
    repo.jarvis("worker").ok();
    let (file, head) = (".git/jarvis/recent-history", repo.rev("HEAD"));
    assert!(repo.read(file).starts_with(&head));
    stage(&repo, &[("schema.sql", "alone\n")]);
    assert_eq!(in_staged(&repo, "companion"), ["schema.sql"]);
    repo.write(file, format!("{head}\n"));
    assert_eq!(in_staged(&repo, "companion"), NOTHING);
    repo.write(file, format!("{}\n", repo.rev("HEAD~1")));
    assert_eq!(in_staged(&repo, "companion"), ["schema.sql"]);
}

#[test]
fn mangled_addresses_are_found() {
    let text = "https:/shop.io/a\nhttps://shop.io/a\n(shop)[https://shop.io]\n";
    assert_eq!(found("malformed-url", &[], &[("a.md", text)]), ["a.md:1", "a.md:3"]);
}

#[test]
fn addresses_in_the_own_repository_are_checked_like_paths() {
    let before = [("go.mod", "module github.com/shop/till\n"), ("docs/a.md", "# Use\n")];
    let text = "[a](https://github.com/shop/till/blob/main/docs/a.md#use)\n\
        [b](https://github.com/shop/till/blob/main/docs/b.md)\n\
        [c](https://github.com/shop/till/blob/main/docs/a.md#usage)\n\
        [d](https://github.com/shop/till/blob/v1/b.md) [e](https://github.com/shop/til/blob/main/b.md)\n";
    assert_eq!(found("broken-link", &before, &[("a.md", text)]), ["a.md:2", "a.md:3"]);
}

#[test]
fn routes_are_checked_against_the_pages_of_a_site() {
    let old = "[a](/docs/guides/pay#cards)\n";
    let before = [("site/intro.md", old), ("site/guides/pay.md", "# Cards\n")];
    let new =
        format!("{old}[b](/docs/guides/ship)\n[c](/docs/guides/pay#cash)\n[d](/api/orders)\n");
    let expected = ["site/intro.md:2", "site/intro.md:3"];
    assert_eq!(found("broken-link", &before, &[("site/intro.md", &new)]), expected);
    let reworded = [("site/guides/pay.md", "# By card\n")];
    assert_eq!(found("broken-link", &before, &reworded), ["site/intro.md:1"]);
}

#[test]
fn case_punctuation_and_lost_labels_break_links() {
    let before =
        [("LICENSE", "x\n"), ("README.md", "See [the shop].\n\n[the shop]: https://shop.io\n")];
    let text = "See [the shop].\n# Set up\n[a](#setup)\n[b](license)\n[c](/shop/till/wiki)\n[d](#Set-up)\n";
    let expected = ["README.md:1", "README.md:3", "README.md:4", "README.md:5"];
    assert_eq!(found("broken-link", &before, &[("README.md", text)]), expected);
}

#[test]
fn mistyped_links_are_found() {
    let text = "[a] (https://shop.io)\n\n[b](https://shop.io\n\n[c]()\n\n[d](help@shop.io)\n\n\
        [e][https://shop.io]\n\n`[f] (https://shop.io)` [g](https://shop.io) [![h](h.png)]()\n";
    let expected = ["a.md:1", "a.md:3", "a.md:5", "a.md:7", "a.md:9"];
    assert_eq!(found("malformed-url", &[], &[("a.md", text)]), expected);
}

#[test]
fn included_templates_and_styles_have_to_exist() {
    let page =
        "{% extends \"base.html\" %}\n{% include \"row.html\" %}\n{% include \"admin/x.html\" %}\n";
    let files = [("t/a.html", page), ("t/base.html", "x\n"), ("a.css", "@import './b.css';\n")];
    assert_eq!(found("missing-path", &[], &files), ["a.css:1", "t/a.html:2"]);
    let repo = staged(&[], &files);
    repo.write("t/row.html", "x\n");
    assert_eq!(in_staged(&repo, "missing-path"), ["a.css:1", "t/a.html:2"]);
}
