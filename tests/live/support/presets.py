"""Tries presets on their real tools, which have to be on PATH. Usage: presets.py JARVIS [PRESET...]

A line is added to a sound file. The tool has to report that line, or a formatter that file, and
`jarvis fix` has to end the finding if the preset has a fix.
"""

import json
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

PRESETS = Path(__file__).parents[3] / "src/config/review/presets.toml"


class Case(NamedTuple):
    file: str
    sound: str
    slip: str
    beside: tuple[tuple[str, str], ...] = ()


PYTHON = '"""Prices."""\n\nimport sys\n\nprint(sys.argv)\n'
TYPES = Case("shop.py", PYTHON, 'CENTS: int = "one"\n')
UNUSED = Case("my shop.py", PYTHON, "import os\n")
SPACES = Case("my shop.py", PYTHON, "print( 1 )\n")
SCRIPT = "export const one = 1;\n"
LET = "let two = 2; console.log(two);\n"
ESLINT = ("eslint.config.mjs", 'export default [{ rules: { "prefer-const": "error" } }];')
OXLINT = (".oxlintrc.json", '{"rules": {"prefer-const": "error"}}')
BIOME = (("biome.json", "{}"),)
TSCONFIG = (("tsconfig.json", '{"compilerOptions": {"skipLibCheck": true}}'),)
CARGO = (("Cargo.toml", '[package]\nname = "shop"\nedition = "2021"\n'), (".gitignore", "*.lock"))
GO = (("go.mod", "module shop\n\ngo 1.20\n"),)
FORMATTERS = (".golangci.yml", 'version: "2"\nformatters:\n  enable: [gofumpt]\n')
ASSIGNED = Case("shop.go", "package shop\n\n", "func Price(a int) { a = a }\n", GO)
WORKFLOW = "on: push\npermissions: {}\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n      - run: make\n"
STEP = "      - run: echo ${{ github.event.head_commit.message }}\n"
INJECTED = Case(".github/workflows/a.yml", WORKFLOW, STEP)
MISSPELT = Case("notes.txt", "One line.\n", "We rec" + "ieve it.\n")
CASES = {
    "ruff": UNUSED._replace(beside=(("ruff.toml", 'fix = true\nlint.select = ["F"]'),)),
    "ruff-format": SPACES,
    "black": SPACES,
    "isort": Case("my shop.py", "import sys\n", "import os\n"),
    "flake8": UNUSED,
    "pylint": UNUSED._replace(file="shop.py"),
    "mypy": TYPES._replace(beside=(("mypy.ini", "[mypy]\npretty = true"),)),
    "pyright": TYPES,
    "ty": TYPES,
    "eslint": Case("my shop.js", SCRIPT, LET, (ESLINT,)),
    "oxlint": Case("my shop.js", SCRIPT, LET, (OXLINT,)),
    "biome": Case("my shop.js", SCRIPT, LET, BIOME),
    "biome-format": Case("my shop.js", SCRIPT, "console.log( one )\n", BIOME),
    "prettier": Case("my shop.js", SCRIPT, "console.log( one )\n"),
    "tsc": Case("shop.ts", SCRIPT, 'export const two: number = "2";\n', TSCONFIG),
    "vue-tsc": Case("shop.ts", SCRIPT, 'export const two: number = "2";\n', TSCONFIG),
    "rustfmt": Case("src/lib.rs", "pub fn one() {}\n", "pub fn  two( ) {}\n", CARGO),
    "clippy": Case("src/lib.rs", "", "pub fn f(a: &[u8]) -> bool { a.len() == 0 }\n", CARGO),
    "gofmt": Case("shop.go", "package shop\n", "func  Price( ) {}\n"),
    "golangci-fmt": Case("shop.go", "package shop\n", "func  Price( ) {}\n", (*GO, FORMATTERS)),
    "go-vet": ASSIGNED,
    "golangci-lint": ASSIGNED,
    "shellcheck": Case("my run.sh", "#!/bin/sh\n", "cat $1\n"),
    "shfmt": Case("my run.sh", "#!/bin/sh\n", "echo   one\n"),
    "actionlint": INJECTED,
    "zizmor": INJECTED,
    "yamllint": Case("a.yaml", "---\none: 1\n", "one: 2\n"),
    "codespell": MISSPELT,
    "typos": MISSPELT,
}


def run(folder: Path, *command: str) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    return done.stdout or done.stderr


def try_preset(jarvis: str, name: str, preset: dict[str, Any], folder: Path) -> str | None:
    """What went wrong, if anything did."""
    file, sound, slip, beside = CASES[name]
    config = f'review.rules.unused-import = "off"\n[linters.{name}]\n'
    for path, text in [(file, sound), ("jarvis.toml", config), *beside]:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    run(folder, "git", "init")
    run(folder, "git", "add", "-A")
    run(folder, "git", "-c", "user.name=T", "-c", "user.email=t@example.com", "commit", "-m", "A")
    (folder / file).write_text(sound + slip)

    def reported() -> tuple[set[tuple[str, int | None]], str]:
        printed = run(folder, jarvis, "--trust", "review", "--format", "json")
        own = [it for it in json.loads(printed)["findings"] if it["rule"] == name]
        return {(it["path"], it.get("line")) for it in own}, printed

    places, printed = reported()
    line = None if preset.get("formatter") else sound.count("\n") + 1
    if places != {(file, line)} or "The linter " in printed:
        return f"expected {file}:{line} in {printed}"
    if "fix" in preset:
        said = run(folder, jarvis, "--trust", "fix")
        if reported()[0] or name not in said:
            return f"its fix did not end the finding: {said}"
    return None


def main() -> None:
    presets = tomllib.loads(PRESETS.read_text())
    if presets.keys() != CASES.keys():
        sys.exit(f"FAILED: each preset needs a case: {presets.keys() ^ CASES.keys()}")
    has_failed = False
    for name in sys.argv[2:] or presets:
        with tempfile.TemporaryDirectory() as folder:
            fault = try_preset(sys.argv[1], name, presets[name], Path(folder))
        print(f"FAILED: {name}: {fault}" if fault else f"ok: the preset {name}", flush=True)
        has_failed |= fault is not None
    sys.exit(has_failed)


if __name__ == "__main__":
    main()
