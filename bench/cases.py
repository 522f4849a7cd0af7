"""What is measured, each with its bar."""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import load
import peers
from editor import editor
from measure import Bench, module, module_path

from repositories import repositories

COMMENT = {
    ".py": "#",
    ".rb": "#",
    ".sh": "#",
    ".rs": "//",
    ".go": "//",
    ".js": "//",
    ".ts": "//",
    ".java": "//",
    ".c": "//",
}


def edit_three(bench: Bench, repo: Path, number: int) -> None:
    """Adds a statement to three source files: those a quarter, half and three quarters up by size."""
    paths = [repo / name for name in bench.output("git ls-files", repo).splitlines() if Path(name).suffix in COMMENT]
    record = repo / ".git/bench-files"
    if not record.exists():
        paths.sort(key=lambda path: (path.stat().st_size, path))
        record.write_text("\n".join(str(paths[len(paths) * quarter // 4]) for quarter in (1, 2, 3)))
    for path in map(Path, record.read_text().splitlines()):
        line = f"BENCH_{number} = {number}" if path.suffix in (".py", ".rb") else f"{COMMENT[path.suffix]} {number}"
        with path.open("a") as file:
            file.write(f"{line}\n")
    bench.output("git add -u", repo)


def append_functions(bench: Bench, repo: Path, number: int) -> None:
    """Adds a function to three large Python files: Click's, or else the largest."""
    paths = [repo / name for name in bench.output("git ls-files '*.py'", repo).splitlines()]
    paths.sort(key=lambda path: (path.name in ("core.py", "utils.py", "types.py"), path.stat().st_size, path))
    if len(paths) < 3:
        sys.exit(f"{bench.real} needs three Python files")
    for path in paths[-3:]:
        with path.open("a") as file:
            file.write(f"\n\ndef added_to_{path.stem}_{number}(value: int) -> int:\n    return value + {number}\n")
    bench.output("git add -u", repo)


def commit(bench: Bench) -> None:
    repos = {"no hooks": bench.clone(bench.real, "plain"), "jarvis": bench.clone(bench.real, "jarvis", True)}
    for index, (name, (programs, file, text, install)) in enumerate(peers.SETUPS.items()):
        if all(map(bench.has, programs)):
            repos[name] = repo = bench.clone(bench.real, f"peer-{index}")
            (repo / file).write_text(text)
            bench.output(f"git add -f {file} && git commit -qm Config && {install}", repo)

    def turn(edit: Callable[[Bench, Path, int], None], repo: Path, number: int) -> float:
        edit(bench, repo, number)
        elapsed = bench.milliseconds("git commit -q -m Edit", repo)
        bench.settle(repo)
        return elapsed

    for what, edit in (("a line in three files", edit_three), ("a function in three large files", append_functions)):
        times = bench.medians({name: partial(turn, edit, repo) for name, repo in repos.items()}, bench.rounds)
        for name, median in times.items():
            prek = times.get("prek, six built-in checks")
            if name == "jarvis" and prek:
                bench.ratio(f"commit of {what}: jarvis", median, prek, "prek", 1)
            else:
                bench.row(f"commit of {what}: {name}", f"{median:.1f} ms")


def quiet(bench: Bench) -> None:
    repo = bench.clone(bench.real, "quiet", True)
    now = {"JARVIS_NOW": str(int(time.time()))}
    for _ in range(2):
        bench.milliseconds("jarvis tick", repo, **now)
    turns = {
        "git": lambda _: bench.milliseconds("git rev-parse HEAD", repo),
        "tick with nothing due": lambda _: bench.milliseconds("jarvis tick", repo, "not due", **now),
        "`statusline`": lambda _: bench.milliseconds("jarvis statusline", repo, "watching", **now),
    }
    times = bench.medians(turns, bench.rounds * 10)
    git = times.pop("git")
    for name, median in times.items():
        bench.ratio(name, median, git, "`git rev-parse HEAD`", 2)


def due(bench: Bench) -> None:
    repo = bench.clone(bench.generated(bench.files), "big-jarvis", True)
    start = int(time.time())
    turns = {
        "git": lambda _: bench.milliseconds("git status --porcelain", repo),
        "tick": lambda n: bench.milliseconds("jarvis tick", repo, "nothing new", JARVIS_NOW=str(start + 1500 * n)),
    }
    times = bench.medians(turns, bench.rounds // 2)
    bench.ratio(f"due tick, no change, {bench.files:,} files", times["tick"], times["git"], "`git status`", 1.3)


def ripple(bench: Bench) -> None:
    source = bench.generated(bench.files)
    plain, hooked = bench.clone(source, "big-plain"), bench.clone(source, "big-jarvis", True)

    def turn(repo: Path, number: int) -> float:
        (repo / module_path(number)).write_text(module(number, ("load", "store")))
        bench.output(f"git add {module_path(number)}", repo)
        elapsed = bench.milliseconds("git commit -q -m Remove", repo)
        bench.settle(repo)
        return elapsed

    turns = {
        "grep": lambda n: bench.milliseconds(f"git grep --cached -c count_record_{n}", plain),
        "plain": lambda n: turn(plain, n),
        "jarvis": lambda n: turn(hooked, n),
    }
    times = bench.medians(turns, bench.rounds // 4)
    what = f"commit that removes a function, {bench.files:,} files, over a bare commit"
    bench.ratio(what, times["jarvis"] - times["plain"], times["grep"], "`git grep --cached`", 1.5)


def rebase(bench: Bench) -> None:
    empty, hooked = bench.clone(bench.real, "rebase-empty"), bench.clone(bench.real, "rebase-jarvis")
    for repo in (empty, hooked):
        commits = 'for n in $(seq 200); do echo $n > "note-$n.txt"; git add .; git commit -qm $n; done'
        bench.output(f"git switch -qc side && {commits}", repo)
    bench.output("jarvis install-hooks", hooked)
    for name in ("pre-commit", "post-commit", "pre-merge-commit", "post-merge", "post-rewrite"):
        (empty / ".git/hooks" / name).write_text("#!/bin/sh\n")
        (empty / ".git/hooks" / name).chmod(0o755)

    def turn(repo: Path, number: int) -> float:
        bench.output(f"git update-ref refs/heads/main $(git commit-tree -p main -m {number} main^{{tree}})", repo)
        elapsed = bench.milliseconds("git rebase -q main", repo)
        bench.settle(repo)
        return elapsed

    times = bench.medians({"empty": lambda n: turn(empty, n), "jarvis": lambda n: turn(hooked, n)}, bench.rounds // 6)
    bench.ratio("rebase of 200 commits", times["jarvis"], times["empty"], "empty shell hooks", 1.5)


def merge(bench: Bench) -> None:
    plain, hooked = bench.clone(bench.real, "merge-plain"), bench.clone(bench.real, "merge-jarvis")
    policy = '[gates.tests]\nrun = "sleep 1"\n\n[[merge]]\ninto = ["main"]\ntier = 3\ngates = ["tests"]\n'
    for repo in (plain, hooked):
        (repo / "jarvis.toml").write_text(policy)
        bench.output("git add . && git commit -qm Policy && git switch -qc side", repo)
        bench.output("echo note > note.txt && git add . && git commit -qm Note && git switch -q main", repo)
    bench.output("jarvis trust --yes && jarvis install-hooks", hooked)

    def turn(repo: Path, number: int) -> float:
        elapsed = bench.milliseconds(f"git merge -q --no-ff -m {number} side", repo)
        bench.settle(repo)
        bench.output("git reset -q --hard HEAD~", repo)
        bench.settle(repo)
        return elapsed

    times = bench.medians({"plain": lambda n: turn(plain, n), "jarvis": lambda n: turn(hooked, n)}, bench.rounds // 2)
    extra = times["jarvis"] - times["plain"]
    bench.row("merge whose tree has passed, over a bare merge", f"{extra:.1f} ms", "100 ms", extra < 100)


def memory(bench: Bench) -> None:
    repo = bench.clone(bench.real, "memory", True)
    edit_three(bench, repo, 0)
    peak = bench.megabytes("jarvis hook pre-commit", repo)
    bench.row("peak memory, commit of three files", f"{peak:.0f} MB", "50 MB", peak <= 50)
    for files in (1_000, 10_000):
        repo = bench.clone(bench.generated(files), f"changed-{files}", True)
        for number in range(files):
            (repo / module_path(number)).write_text(module(number, ("load", "store", "count", "check")))
        bench.output("git add -u", repo)
        elapsed, peak = (
            bench.milliseconds("jarvis hook pre-commit", repo),
            bench.megabytes("jarvis hook pre-commit", repo),
        )
        bench.row(f"pre-commit on {files:,} changed files", f"{elapsed:.0f} ms, {peak:.0f} MB", "300 MB", peak <= 300)


def notes(bench: Bench) -> None:
    repo = bench.scratch / "vault"
    for number in range(10_000):
        path = repo / f"30_Areas/area-{number // 100}/note-{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"---\ntags: [a, b]\nstatus: open\n---\n# Note\n\nSee [[note-{number + 1}]] and [[note-0]].\n")
    (repo / "jarvis.toml").write_text("[notes]\n")
    bench.output("git init -q && git add . && git commit -qm Notes && jarvis index", repo)
    median = bench.medians({"index": lambda _: bench.milliseconds("jarvis index", repo, "0 read")}, bench.rounds // 3)[
        "index"
    ]
    bench.row("index of 10,000 notes, none changed", f"{median:.0f} ms", "300 ms", median < 300)


ALL = {case.__name__: case for case in (commit, quiet, due, ripple, rebase, merge, memory, notes, repositories)}
ALL |= load.ALL
ALL["editor"] = editor
