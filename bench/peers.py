"""Installs prek, pre-commit, lefthook and gitleaks, and sets each up in a clone."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "jarvis-bench"

# Each check of pre-commit-hooks, with the type of file that it takes.
CHECKS = {
    "check-merge-conflict": "text",
    "detect-private-key": "text",
    "check-added-large-files": "file",
    "check-json": "json",
    "check-yaml": "yaml",
    "check-toml": "toml",
}
GITLEAKS = "gitleaks git --pre-commit --staged --no-banner"

BUILT_IN = "- repo: builtin\n  hooks:\n" + "".join(f"  - id: {name}\n" for name in CHECKS)
AS_COMMANDS = "- repo: local\n  hooks:\n" + "".join(
    f"  - {{id: {name}, name: {name}, entry: {name}, language: system, types: [{kind}]}}\n"
    for name, kind in CHECKS.items()
)
WITH_GITLEAKS = (
    "- repo: local\n  hooks:\n"
    f"  - {{id: gitleaks, name: gitleaks, entry: {GITLEAKS}, language: system, pass_filenames: false}}\n"
)
PRE_COMMIT_FILE = ".pre-commit-config.yaml"

# Name: the programs it needs, its config file and text, and the command that installs its hook.
SETUPS = {
    "prek, six built-in checks": (["prek"], PRE_COMMIT_FILE, f"repos:\n{BUILT_IN}", "prek install"),
    "prek with gitleaks": (["prek", "gitleaks"], PRE_COMMIT_FILE, f"repos:\n{BUILT_IN}{WITH_GITLEAKS}", "prek install"),
    "lefthook with gitleaks": (
        ["lefthook", "gitleaks"],
        "lefthook.yml",
        f"pre-commit:\n  jobs:\n    - run: {GITLEAKS}\n",
        "lefthook install",
    ),
    "lefthook, one job that does nothing": (
        ["lefthook"],
        "lefthook.yml",
        "pre-commit:\n  jobs:\n    - run: 'true'\n",
        "lefthook install",
    ),
    "pre-commit, the same six checks": (
        ["pre-commit"],
        PRE_COMMIT_FILE,
        f"repos:\n{AS_COMMANDS}",
        "pre-commit install",
    ),
}


def attempt(what: str, *command: str | Path) -> None:
    if not shutil.which(command[0]) or subprocess.run(command, capture_output=True, check=False).returncode:
        print(f"{what} could not be installed, and is left out", file=sys.stderr)


def install() -> list[Path]:
    """Returns the folders to put on PATH."""
    python, node, conda = CACHE / "python", CACHE / "node", CACHE / "conda"
    if not (python / "bin/prek").exists():
        subprocess.run([sys.executable, "-m", "venv", python], check=True)
        attempt("prek and pre-commit", python / "bin/pip", "install", "prek", "pre-commit", "pre-commit-hooks")
    if not (node / "node_modules/lefthook").exists():
        # Its install script would put lefthook's hooks into the repository of the current folder.
        attempt("lefthook", "npm", "install", "--ignore-scripts", "--prefix", node, "lefthook")
    if not shutil.which("gitleaks") and not (conda / "bin/gitleaks").exists():
        attempt("gitleaks", "micromamba", "create", "-y", "-p", conda, "-c", "conda-forge", "gitleaks")
    # lefthook's own binary, without the Node script that would start it.
    return [python / "bin", *node.glob("node_modules/lefthook-*/bin"), conda / "bin"]
