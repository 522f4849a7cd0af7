"""Changes to code."""

from collections.abc import Iterator
from dataclasses import replace

from .case import Case, added, each, kept, new, old, removed
from .languages import LANGUAGES, Language

SEARCHED = "removed|deleted"


def in_any_language(it: Language) -> Iterator[Case]:
    def case(rule: str, name: str, changed: str, size: int = 1000, limit: str = "", imports: str = "") -> Case:
        sketch = f"== {it.path}\n{kept(it.top)}{imports}{kept(it.opening)}{changed}{kept(it.closing)}"
        return Case(rule, f"{it.name}, {name}", sketch, size, limit)

    def within(body: str, name: str = "check_out") -> str:
        return kept(it.header(name) + work) + body + kept(it.end)

    def statement(template: str, name: str) -> str:
        return f"  {template.replace('NAME', name)}\n"

    work, probe = it.call("check_out"), statement(it.printing, "a")
    yield case("debug-print", "prints in one block", within(added(f"«{probe}»")))
    yield case("debug-print", "hunks", within("") + f"«{within(added(probe), 'step_§')}»", 500)
    in_files = (
        f"«== shop/Cart§.{it.extension}\n{added(it.top + it.opening + it.function('step_§', probe) + it.closing)}»"
    )
    yield Case("debug-print", f"{it.name}, files", in_files, 100)
    twice = it.function("step_§", work) * 2
    yield case("duplicate-definition", "functions given twice", within("") + added(f"«{twice}»"), 400)
    gone = removed(f"«{it.function('old_step_§', work)}»") + within(kept(f"«{it.call('old_step_§')}»"))
    unnamed = case("stale-reference", "removed functions", gone, 300, SEARCHED)
    yield replace(unnamed, sketch=unnamed.sketch + old("notes.md", "Call `old_step_0()`.\n"))
    slips = within(added(f"«{it.call('recieve¤Order')}»")) + kept(f"«{it.function('receive¤Order', work)}»")
    yield case("undefined-name", "misspelt calls", slips, 300, SEARCHED)
    yield case("whitespace", "trailing spaces", within(added(f"«{it.call('check_out')[:-1]} \n»")))
    off = removed(f"«{it.call('step_§')}»") + added(f"«  {it.comment} {it.call('step_§').lstrip()}»")
    yield case("trial-code", "lines commented out", within(off))
    if it.binary:
        changed = removed(it.header("next_step_§", 2)) + added(it.header("next_step_§"))
        calls = removed(it.call("next_step_§", "a, a")) + added(it.call("next_step_§"))
        sketch = f"«{changed}{calls}{kept(it.end)}»" + within(kept(it.call("next_step_0", "a, a")))
        yield case("changed-signature", "signatures", sketch, 300, SEARCHED)
    if it.local:
        yield case("unused-variable", "locals", within(added(f"«{statement(it.local, 'value_§')}»")))
    if it.importing:
        imports = added(f"«{it.importing.replace('NAME', 'ITEM_§')}\n»")
        yield case("unused-import", "imports", within(""), imports=imports)
    if it.condition:
        nest = f"«  {it.condition}\n{probe}»«  {it.end}»"
        yield case("debug-print", "nesting", within(added(nest * 20)), 12)


IN_A_FUNCTION = "== a.py\n def pay(total):\n     total += 1\n"
PACKAGE = old("package.json", '{"dependencies": {\n«"known-§": "1",\n»"last": "1"}}\n')

CASES = [
    *(case for language in LANGUAGES for case in in_any_language(language)),
    Case("debug-print", "JavaScript, prints at the top", new("a.js", "«console.log(a§);\n»")),
    Case("debug-print", "TypeScript, one long line", new("a.ts", "«console.log(a§);»\n"), 500),
    Case(
        "debug-print",
        "terse notes in an old function",
        IN_A_FUNCTION + '«+    print("paid", total)\n»' + kept('print("One.")\nprint("Two.")\n'),
    ),
    Case("debug-print", "pages", new("a.html", "«console.log(a§)\n»"), 5000),
    Case("debug-log", "log calls in one hunk", IN_A_FUNCTION + "«+    logger.debug(total)\n»"),
    Case("debug-log", "hunks", IN_A_FUNCTION + "«+    logger.info(total)\n     total += §\n»"),
    Case("debug-log", "replaced calls", IN_A_FUNCTION + "«-    print(total.a§)\n+    logger.debug(total.b§)\n»"),
    Case("debugger", "breakpoints", old("a.py", "«import m§\n»") + "«+breakpoint()\n»"),
    Case("debugger", "one long line", new("a.ts", "«debugger; »\n")),
    Case("focused-test", "tests", new("a.test.js", '«it.only("t§", () => {});\n»')),
    Case("skipped-test", "tests", '== a.test.js\n«-it("t§", () => {});\n+it.skip("t§", () => {});\n»'),
    Case("swallowed-error", "handlers", new("a.py", "«try:\n    int(§)\nexcept Exception:\n    pass\n»")),
    Case("swallowed-error", "files", each(new("a§.py", "try:\n    int(§)\nexcept:\n    pass\n")), 200),
    Case("suspect-code", "comparisons", IN_A_FUNCTION + "«+    total.a§ == total.a§\n»"),
    Case("suspect-code", "placeholders", IN_A_FUNCTION + '«+    v§ = 1\n+    print("It is {v§}.")\n»', 500),
    Case("suspect-code", "missing commas", new("a.py", 'x = [\n«"a§",\n»«"b§" "c",\n»]\ny = ["a" "b", "c"]\n')),
    Case("trial-code", "fixed answers", IN_A_FUNCTION + "«-    total.a§ = total == §\n+    total.a§ = True\n \n»"),
    Case("trial-code", "markup commented out", "== a.html\n«-<p>§</p>\n»«+<!-- <p>§</p> -->\n»", 3000),
    Case("duplicate-block", "statements", new("a.py", "def f(a):\n«    a.b(§)\n»def g(a):\n«    a.b(§)\n»")),
    Case("duplicate-definition", "keys of one literal", new("a.js", "const a = {\n«k§: 1,\n»«k§: 2,\n»};\n")),
    Case("syntax", "code that does not close", "== a.py\n«-a§ = 1\n+a§ = 2\n \n»+b = (\n"),
    Case(
        "changed-signature",
        "methods of one name",
        "== a.py\n« class Job§:\n-    def run(self):\n+    def run(self, a):\n         pass\n»"
        " class Last:\n-    def stop(self):\n+    def stop(self, a):\n         self.stop()\n",
        300,
    ),
    Case(
        "changed-signature",
        "callers in another file",
        "== a.py\n«-def step_§(a):\n+def step_§(a, b):\n     pass\n»"
        + old("b.py", "«from a import step_§\nstep_§(1)\n»"),
        20,
    ),
    Case(
        "changed-signature",
        "files",
        "«== m§.py\n-def step_§(a):\n+def step_§(a, b):\n     step_§(a)\n»",
        100,
        SEARCHED,
    ),
    Case(
        "stale-reference",
        "users in another file",
        "== a.py\n x = 1\n«-def step_§_x(a):\n-    pass\n»" + old("b.py", "«from a import step_§_x\nstep_§_x(1)\n»"),
        10,
    ),
    Case("unused-import", "one list", new("a.py", "from os import (\n«    name_§,\n»    sep,\n)\nprint(sep)\n")),
    Case("unused-import", "one long line", new("a.ts", 'import { «name_§, »sep } from "node:fs";\nsep();\n')),
    Case("unused-import", "waivers", new("a.py", "«from os import a§  # noqa\n\n»\nimport sys\n")),
    Case("unused-import", "last uses removed", old("a.py", "«from os import name_§\n»") + "«-name_§()\n»"),
    Case("unused-import", "files", each(new("a§.py", "import os\n")), 200),
    Case("undefined-name", "lost imports", "== a.py\n«-from os import name_§\n»« name_§()\n»"),
    Case("undefined-name", "wildcards", old("b.py", "«n§ = 1\n»") + new("a.py", "from b import *\n«n§()\n»x()\n")),
    Case(
        "undefined-name",
        "Go, names from another file",
        old("b.go", "package a\n«func f§() {}\n»") + new("a.go", "package a\nfunc g() {\n«f§()\n»x()\n}\n"),
    ),
    Case("missing-module", "JavaScript, imports", new("a.js", '«import "./part-§";\n»'), 200),
    Case("missing-module", "Python, imports", new("shop/a.py", "«from .part_§ import a§\n»"), 300),
    Case("missing-module", "Rust, modules", new("src/lib.rs", "«mod part_§;\n»"), 300),
    Case(
        "missing-module",
        "C, includes",
        new("a.c", '#include <a.h>\n«#include "part_§.h"\n»'),
        300,
        limit="200 removed names",
    ),
    Case("missing-module", "Ruby, files", each(new("a§.rb", 'require_relative "b§"\n')), 200),
    Case(
        "missing-module",
        "removed files",
        "«== part§.js\n-f(§);\n»" + old("a.js", '«import "./part§";\n»'),
        200,
        SEARCHED,
    ),
    Case(
        "unknown-member",
        "Python, names",
        old("shop/b.py", "«n§ = 1\n»") + new("shop/a.py", "«from .b import m§\n»"),
        500,
    ),
    Case(
        "unknown-member",
        "TypeScript, names",
        old("b.ts", "«export const n§ = 1;\n»") + new("a.ts", '«export { m§ } from "./b";\n»'),
        300,
    ),
    Case(
        "unknown-member",
        "Java, members",
        old("shop/Box.java", "package shop;\nclass Box {\n«static int n§;\n»}\n")
        + new("shop/A.java", "package shop;\nclass A {\n«int a§ = Box.m§;\n»}\n"),
        500,
    ),
    Case(
        "unknown-member",
        "Go, members",
        old("go.mod", "module x.org/m\n")
        + old("b/b.go", "package b\n«func N§() {}\n»")
        + new("a.go", 'package a\nimport "x.org/m/b"\nfunc f() {\n«b.M§()\n»}\n'),
        500,
    ),
    Case("undeclared-dependency", "npm", PACKAGE + new("a.js", '«import "known-§";\n»import "other";\n'), 500),
    Case(
        "undeclared-dependency",
        "Python",
        old("requirements.txt", "«known_§==1\n»") + new("a.py", "«import known_§\n»import other\n"),
        500,
    ),
    Case(
        "undeclared-dependency",
        "Go",
        old("go.mod", "module x.org/m\n«require x.org/k§ v1.0.0\n»")
        + new("a.go", 'package a\n«import _ "x.org/k§"\n»import _ "x.org/other"\n'),
    ),
    Case("undeclared-dependency", "folders", PACKAGE + each(new("p§/a.js", 'import "other";\n')), 100),
]
