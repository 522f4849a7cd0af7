"""Changes to documents, scripts and the names of files."""

from .case import Case, each, new, old

# In two parts, so that this file holds no token.
TOKEN = "ghp" + "_Zq8Lm2Xv7Rt4Kd9Wn3Hb6Yc1Fs5Jp0G¤"
MISSPELT = "reci" + "eve"
NOTE = "DO NOT " + "COMMIT"
CONFLICT = f"{'<' * 7} a\n§\n{'=' * 7}\nb\n{'>' * 7} b\n"

CASES = [
    Case("broken-link", "links to files", old("a.md", "«Old [a](old-§.md).\n\n»") + "«+See [it](page-§.md).\n»"),
    Case("broken-link", "links to headings", new("a.md", "«## Part §\n\n[a](#part-§)\n\n»[b](#none)\n")),
    Case("broken-link", "misspelt anchors", new("a.md", "«## Part ¤\n\n[a](#part¤)\n\n»")),
    Case("broken-link", "reworded headings", "== a.md\n«-## Old ¤\n+## New ¤\n \n [a](#old-¤)\n \n»", limit="removed"),
    Case("broken-link", "undefined labels", old("a.md", "«[a][old ¤]\n\n»") + "«+[a][new ¤]\n+\n»"),
    Case("broken-link", "one long line", new("a.md", "«[a](page-§.md) [b] »\n")),
    Case("broken-link", "files", each(new("docs/a§.md", "[a](page-§.md)\n")), 200),
    Case(
        "broken-link",
        "routes of a site",
        each(old("docs/guide/p§.md", "Page\n")) + old("docs/a.md", "«[a](/guide/p§)\n\n»") + "«+[b](/guide/q§)\n»",
        200,
    ),
    Case(
        "broken-link",
        "wikilinks",
        "«== note-§.md\n-Note §\n»" + old("a.md", "«[[note-§]]\n»"),
        200,
        "only",
        "[notes]\n",
    ),
    Case("case-collision", "files", each(old("a§.txt", "§\n") + new("A§.txt", "b§\n")), 200),
    Case(
        "companion",
        "message keys",
        old("locales/en.json", '{\n«"known_§": "a",\n»"z": "a"}\n')
        + old("a.js", '«t("known_§");\n»')
        + '«+t("other_§");\n»',
    ),
    Case(
        "companion",
        "fields of a model",
        old("migrations/0001_a.py", "a = 1\n")
        + "== models.py\n class A:\n«-    f§ = models.TextField()\n+    f§ = models.CharField()\n»"
        + "+    g = models.CharField()\n",
    ),
    Case("conflict-marker", "conflicts", new("a.txt", each(CONFLICT))),
    Case("do-not-commit", "notes", new("a.sql", f"«select §; -- {NOTE}\n»")),
    Case("executable-bit", "scripts", each(new("run-¤", "#!/bin/sh\n# §\ntrue\n")), 100),
    Case("large-file", "bytes", new("a.csv", "«" + "0123456789," * 25 + "§\n»" + "1,2\n" * 270_000), 1000),
    Case("malformed-url", "addresses", new("a.txt", "«See htps://example.com/§\n»")),
    Case("malformed-url", "links", new("a.md", "«See [it] (https://example.com/§)\n\n»")),
    Case("missing-path", "scripts", new("a.sh", "«bash part-§.sh\n»"), 300),
    Case(
        "missing-path",
        "installed scripts",
        each(old("p§.sh", "true\n")) + new("a.sh", "«. $D/p§.sh\n». $D/q.sh\n"),
        200,
    ),
    Case("missing-path", "Dockerfile", new("Dockerfile", "FROM a\n«COPY part-§.txt /\n»"), 300),
    Case("missing-path", "pages", new("a.html", '«<script src="part-§.js"></script>\n»'), 300),
    Case("secret", "tokens", new("a.txt", each(TOKEN + "\n"))),
    Case("secret", "one long line", new("a.txt", each(TOKEN + " ") + "\n")),
    Case(
        "secret",
        "clean lines",
        new("a.txt", "«name_§ = https://example.com/a/long/path/§\n»" + TOKEN[:-1] + "aB3dE\n"),
        5000,
    ),
    Case("secret", ".env", new(".env", "«NAME_§=value\n»API_TOKEN=a1b2c3d4\n"), 3000),
    Case(
        "stale-path",
        "deleted files",
        "«== data/t§.csv\n-§\n»" + old("a.sh", "«cat data/t§.csv\n»"),
        15,
        limit="100 deleted",
    ),
    Case("stale-path", "mentions", "== data/all.csv\n-1\n" + old("a.sh", "«cat data/all.csv §\n»")),
    Case("stray-file", "files", each(new("a§.bak", "§\n")), 300),
    Case("stray-file", "ignore patterns", old(".gitignore", "«*.x§\n»") + new("a.bak", "a\n"), 5000),
    Case(
        "twin",
        "version lines",
        '== a.cfg\n [dependencies]\n«-version = "1.0.§"\n+version = "2.0.§"\n»'
        '== b.toml\n-version = "3.1.4"\n+version = "3.2.0"\n' + old("c.cfg", "version = 3.1.4\n"),
    ),
    Case(
        "twin",
        "copies of a version",
        '== a.toml\n-version = "3.1.4"\n+version = "3.2.0"\n' + old("b.cfg", "«version = 3.1.4\n»"),
    ),
    Case(
        "twin",
        "constants",
        "== a.py\n«-PORT = 1000§\n+PORT = 2000§\n»" + old("a.conf", "PORT=10000\n"),
    ),
    Case(
        "twin",
        "near copies",
        "== app.dev.conf\n« setting § on\n» a = one\n b = two\n-timeout = 100\n+timeout = 200\n"
        + old("app.prod.conf", "«setting § on\n»a = one\nb = two\ntimeout = 100\n"),
        5000,
    ),
    Case("typo", "documents", old("a.md", "«Old words ¤.\n»") + f"«+We {MISSPELT} it ¤.\n»"),
    Case("typo", "comments", new("a.py", f"«# We {MISSPELT} it §.\n»")),
    Case("typo", "doubled words", new("a.md", "«In the" + " the part §.\n\n»")),
    Case("typo", "folders", each(new("p§/a.md", f"We {MISSPELT} it.\n")), 100),
    Case("whitespace", "a document", new("a.txt", "«Line § \n»"), 3000),
]
