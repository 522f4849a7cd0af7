"""Changes to data, resources, build files, lockfiles and CI configuration."""

from collections.abc import Iterator

from .case import Case, added, each, kept, new, old

# A path, and what stands before the entries, in each and after them.
FORMATS = {
    "JSON": ("a.json", "{\n", '"k§": 1,\n', '"z": 1}\n'),
    "JSON on one line": ("a.json", "{", '"k§": 1, ', '"z": 1}\n'),
    "YAML": ("a.yaml", "", "k§: 1\n", ""),
    "properties": ("a.properties", "", "k§=1\n", ""),
    ".env": (".env.example", "", "K§=1\n", ""),
    "Android": ("res/values/strings.xml", "<resources>\n", '<string name="k§">a</string>\n', "</resources>\n"),
    ".resx": ("Strings.resx", "<root>\n", '<data name="k§"><value>a</value></data>\n', "</root>\n"),
    ".strings": ("en.lproj/a.strings", "", '"k§" = "a";\n', ""),
    "property list": ("a.plist", '<?xml version="1.0"?><plist><dict>\n', "<key>k§</key><true/>\n", "</dict></plist>\n"),
}


def in_any_format() -> Iterator[Case]:
    for name, (path, start, entry, end) in FORMATS.items():
        yield Case("duplicate-key", f"{name}, repeated keys", new(path, f"{start}«{entry}»«{entry}»{end}"), 900)
    yield Case("duplicate-key", "old repeats", old("a.yaml", "«k§: 1\nk§: 2\n»") + "«+j§: 1\n+j§: 2\n»", 900)
    broken = {"a.json": "[\n«§,\n»}\n", "a.yaml": "«k§: [§]\n»a: [\n", "a.toml": "«[t§]\nk = §\n»k =\n"}
    broken |= {"a.xml": "<a>\n«<b c='§'/>\n»</c>\n", "a.strings": '«"k§" = "a";\n»"a" "b"\n'}
    broken |= {"CMakeLists.txt": "«if(A§)\n»«message(§)\n»", "meson.build": "«a§ = 1\n»b = (\n"}
    for path, text in broken.items():
        yield Case("syntax", f"{path} with an error at its end", new(path, text), 3000, "not valid")
    nests = {"a.json": ("[\n", '«{"a":\n»1«}»,\n', "}\n"), "a.xml": ("<a>\n", "«<b>\n»«</b>»\n", "</c>\n")}
    for path, (start, nest, end) in nests.items():
        yield Case("syntax", f"{path}, nesting", new(path, start + nest * 200 + end), 18, "not valid")


# A path, and what stands before the sources, for each and after them.
LISTS = {
    "CMake": ("CMakeLists.txt", "add_library(a\n", "NAME.c\n", ")\n"),
    "Meson": ("meson.build", "library('a',\n", "'NAME.c',\n", ")\n"),
    "Make": ("Makefile", "SOURCES = \\\n", "NAME.c \\\n", "\n"),
    "MSBuild": ("a.vcxproj", "<Project><ItemGroup>\n", '<ClCompile Include="NAME.c"/>\n', "</ItemGroup></Project>\n"),
}


def in_any_list() -> Iterator[Case]:
    for name, (path, start, item, end) in LISTS.items():
        there, absent = (each(item.replace("NAME", it)) for it in ("old§", "new§"))
        sources = each(old("old§.c", "int a§;\n"))
        sketch = sources + old(path, start + there) + added(absent) + kept(end)
        yield Case("missing-path", name, sketch, 200, limit="500 quoted paths")
        if name != "Make":
            unlisted = each(new("new§.c", "int b§;\n"))
            yield Case("unlisted-file", name, sources + old(path, start + there + end) + unlisted, 100)


def pins(name: str, manifest: tuple[str, str, str, str], lockfile: str, locked: str) -> Case:
    """Each dependency goes from version 1 to 2, and the lockfile stays."""
    path, start, entry, end = manifest
    bump = each(f"-{entry.replace('@', '1')}\n+{entry.replace('@', '2')}\n")
    sketch = old(path, start) + bump + kept(end) + old(lockfile, locked)
    # To another rule, a package's name and version in quotes can look like the name of a file.
    return Case("lockfile", f"{name}, version pins", sketch, limit="quoted paths")


NPM = ("package.json", '{"name": "a", "dependencies": {\n', '"p§": "@.0.0",', '"z": "1.0.0"}}\n')
CRATES = '«[[package]]\nname = "p§"\nversion = "1.0.0"\n»'
PYPROJECT = ("pyproject.toml", '[project]\nname = "a"\ndependencies = [\n', '"p§==@.0.0",', "]\n")
LOCKFILES = [
    pins("npm", NPM, "package-lock.json", '{"packages": {"": {"dependencies": {\n«"p§": "1.0.0",\n»"z": "1.0.0"}}}}\n'),
    pins("pnpm", NPM, "pnpm-lock.yaml", "importers:\n  .:\n    dependencies:\n«      p§: {specifier: 1.0.0}\n»"),
    pins("Yarn", NPM, "yarn.lock", '«p§@1.0.0:\n  version "1.0.0"\n»'),
    pins(
        "Cargo",
        ("Cargo.toml", '[package]\nname = "a"\n[dependencies]\n', 'p§ = "@"', ""),
        "Cargo.lock",
        '[[package]]\nname = "a"\ndependencies = [\n«"p§",\n»]\n' + CRATES,
    ),
    pins(
        "uv",
        PYPROJECT,
        "uv.lock",
        '[[package]]\nname = "a"\n[package.metadata]\nrequires-dist = [\n«{name = "p§", specifier = "==1.0.0"},\n»]\n',
    ),
    pins("Poetry", PYPROJECT, "poetry.lock", CRATES),
    pins("Go", ("go.mod", "module a\n", "require x.org/p§ v@.0.0", ""), "go.sum", "«x.org/p§ v1.0.0 h1:a\n»"),
    pins("Bundler", ("Gemfile", "", 'gem "p§", "@.0"', ""), "Gemfile.lock", "DEPENDENCIES\n«  p§ (= 1.0)\n»"),
    pins(
        "Composer",
        ("composer.json", '{"require": {\n', '"v/p§": "@.0.0",', '"php": "8"}}\n'),
        "composer.lock",
        '{"packages": [\n«{"name": "v/p§", "version": "1.0.0"},\n»{}]}\n',
    ),
    pins(
        "SwiftPM",
        (
            "Package.swift",
            "let a = Package(dependencies: [\n",
            '.package(url: "https://x.org/p§", from: "@.0.0"),',
            "])\n",
        ),
        "Package.resolved",
        '{"pins": [\n«{"location": "https://x.org/p§", "state": {"version": "1.0.0"}},\n»{}]}\n',
    ),
    Case(
        "lockfile",
        "Cargo, members of a workspace",
        old("Cargo.toml", '[workspace]\nmembers = ["*"]\n')
        + old("Cargo.lock", CRATES)
        + '«== p§/Cargo.toml\n [package]\n name = "p§"\n-version = "1.0.0"\n+version = "2.0.0"\n»',
        100,
        "near copies",
    ),
    Case(
        "lockfile",
        "npm, members of a workspace",
        old("package.json", '{"workspaces": ["*"]}\n')
        + old("package-lock.json", '{"packages": {\n«"p§": {"version": "1.0.0"},\n»"": {}}}\n')
        + '«== p§/package.json\n-{"version": "1.0.0"}\n+{"version": "2.0.0"}\n»',
        100,
        "near copies",
    ),
]

WORKFLOW = ".github/workflows/ci.yml"
JOB = "on: push\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n    - uses: actions/checkout@v4\n"
SETUP = "    - uses: actions/setup-python@v5\n      with:\n        python-version: 3.10\n"
WORKFLOWS = [
    Case(
        "workflow",
        "steps",
        new(WORKFLOW, JOB + "«    - id: s§\n      if: steps.t§.outcome\n      run: pnpm a§\n»"),
        300,
    ),
    Case("workflow", "version pins", new(WORKFLOW, JOB + each(SETUP)), 300),
    Case("workflow", "jobs", new(WORKFLOW, JOB + "«  j§:\n    runs-on: a\n    needs: k§\n»"), 500),
    Case("workflow", "old faults", old(WORKFLOW, JOB + "«    - uses: a§\n»") + "«+    - uses: b§\n»", 300),
    Case("workflow", "one long script", new(WORKFLOW, JOB + "    - run: |\n«        echo ${{ matrix.k§ }}\n»"), 500),
    Case(
        "workflow",
        "variables",
        new(WORKFLOW, "env:\n«  NAME_¤_A: 1\n»" + JOB + "«    - run: echo ${{ env.NAME_¤_B }}\n»"),
        100,
    ),
    Case(
        "workflow",
        "package scripts",
        old("package.json", '{"scripts": {\n«"s§": "a",\n»"z": "a"}}\n')
        + new(WORKFLOW, JOB + "«    - run: npm run t§\n»"),
        300,
    ),
    Case(
        "workflow",
        "files",
        each(new(".github/workflows/w§.yml", "on:\n  push:\n    branches: [main]\njobs:\n  a:\n    name: §\n")),
        100,
    ),
    Case("workflow", "GitLab", new(".gitlab-ci.yml", "«j§:\n  needs: [k§]\n  script: a\n»"), 500),
    Case(
        "workflow",
        "CircleCI",
        new(".circleci/config.yml", "workflows:\n  a:\n    jobs:\n«    - j§: {requires: [k§]}\n»"),
        limit="first 10000 findings",
    ),
]

STRINGS = '<resources>\n«<string name="known_§">%1$s</string>\n»</resources>\n'
RESOURCES = [
    Case(
        "placeholder",
        "Android strings",
        old("res/values/strings.xml", STRINGS) + new("res/values-de/strings.xml", STRINGS.replace("$s", "$d")),
    ),
    Case(
        "placeholder",
        "old faults",
        old("en.lproj/a.strings", '«"a§" = "%@";\n"b§" = "%@";\n»')
        + old("de.lproj/a.strings", '«"a§" = "%d";\n»')
        + '«+"b§" = "%d";\n»',
    ),
    Case("syntax", "Android strings", new("res/values/strings.xml", STRINGS.replace("%1$s", "it's"))),
    Case(
        "stale-key",
        "unknown Android strings",
        old("res/values/strings.xml", STRINGS) + new("res/layout/a.xml", '<a>\n«<b c="@string/other_§"/>\n»</a>\n'),
        300,
    ),
    Case(
        "stale-key",
        "a Gradle catalog",
        new("gradle/libs.versions.toml", '[versions]\n«v§ = "1"\n»[libraries]\n«l§ = {version.ref = "w§"}\n»'),
    ),
    Case(
        "stale-key",
        "removed settings",
        "== config.yaml\n a: 1\n«-key_name_§: 1\n»" + old("a.py", 'get("key_name_0")\n'),
        3000,
        "were removed",
    ),
    Case(
        "stale-key",
        "uses of a removed script",
        '== package.json\n-{"scripts": {"check": "a"}}\n+{"scripts": {}}\n' + old("a.txt", "«npm run check §\n»"),
    ),
]

CASES = [*in_any_format(), *in_any_list(), *LOCKFILES, *WORKFLOWS, *RESOURCES]
