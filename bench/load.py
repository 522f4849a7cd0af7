"""Large inputs: untracked data, a renamed folder, thousands of branches, and what stays behind."""

import os
import shutil
import signal
import statistics
import subprocess
import sys
import time
from pathlib import Path

from measure import Bench, module, module_path

UNTRACKED_FILES = 29_000
UNTRACKED_PARTS = 80
PART_BYTES = 25 << 20
BRANCHES = 5_000
COMMITS = 80_000
SOURCES = {".py": "#", ".rb": "#"} | dict.fromkeys(
    [".c", ".h", ".cs", ".go", ".java", ".js", ".rs", ".ts", ".tsx"], "//"
)
AUTHOR = "committer Bench <bench@example.com>"


def later(number: int) -> dict[str, str]:
    """A time at which a tick is due, and every edit has settled."""
    return {"JARVIS_NOW": str(int(time.time()) + 5000 * (number + 1))}


def append(path: Path, line: str) -> None:
    with path.open("a") as file:
        file.write(f"{line}\n")


def bytes_under(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def spy(bench: Bench, body: str) -> dict[str, str]:
    """The variables under which `body` runs before each git."""
    script = bench.scratch / "spy/git"
    script.parent.mkdir(exist_ok=True)
    script.write_text(f'#!/bin/sh\n{body}\nexec {shutil.which("git", path=bench.env["PATH"])} "$@"\n')
    script.chmod(0o755)
    return {"PATH": f"{script.parent}{os.pathsep}{bench.env['PATH']}"}


def write_files(repo: Path) -> None:
    for number in range(UNTRACKED_FILES):
        path = repo / f"data/part-{number // 100}/row-{number}.csv"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"id,count\n{number},1\n")


def write_parts(repo: Path) -> None:
    """Each is a hole after its first bytes, which takes no room and is as slow to hash."""
    (repo / "data").mkdir()
    for number in range(UNTRACKED_PARTS):
        with (repo / f"data/part-{number}.parquet").open("wb") as file:
            file.write(os.urandom(64))
            file.truncate(PART_BYTES)


def tick_beside(bench: Bench, repo: Path, what: str) -> None:
    edited, rounds = repo / "README.md", max(3, bench.rounds // 3)

    def tick(number: int, **variables: str) -> float:
        append(edited, f"Line {number}.")
        return bench.milliseconds("jarvis tick", repo, "reviewed", **later(number), **variables)

    status = "git status --porcelain -uall"
    times = bench.medians({"git": lambda _: bench.milliseconds(status, repo), "tick": tick}, rounds)
    bench.ratio(f"tick after a one-line edit, {what}", times["tick"], times["git"], "`git status -uall`", 2)
    sizes = bench.scratch / "sizes"
    count = f'find "$GIT_OBJECT_DIRECTORY" -type f | wc -l >>{sizes}'
    tick(rounds + 1, **spy(bench, f'if test "$1" = diff-index -a -n "$GIT_OBJECT_DIRECTORY"; then {count}; fi'))
    copied = max(map(int, sizes.read_text().split())) - 1
    sizes.unlink()
    bench.row("untracked files that it copies", str(copied), "0", copied == 0)


def untracked(bench: Bench) -> None:
    """In the real repository, where git itself has least to do, and in a large one."""
    size = min(bench.files, 30_000)
    for name, source in (("small", bench.real), (f"{size:,} files", bench.generated(size))):
        repo = bench.clone(source, "untracked", True)
        for what, write in ((f"{UNTRACKED_FILES:,} files", write_files), ("2 GB", write_parts)):
            write(repo)
            tick_beside(bench, repo, f"{what} untracked, repository: {name}")
            shutil.rmtree(repo / "data")
            bench.output("jarvis reset", repo)
        shutil.rmtree(repo)


def leftovers(bench: Bench) -> None:
    repo, temporary = bench.clone(bench.real, "leftovers", True), bench.scratch / "temporary"
    temporary.mkdir()
    write_parts(repo)
    variables = later(0) | {"TMPDIR": str(temporary)}
    for ending in (signal.SIGTERM, signal.SIGKILL):
        tick = subprocess.Popen([bench.scratch / "bin/jarvis", "tick"], cwd=repo, env=bench.env | variables)
        while tick.poll() is None and not any(temporary.glob("*/objects/*")):
            time.sleep(0.002)
        tick.send_signal(ending)
        ended = tick.wait() == -ending
        if ending == signal.SIGKILL:
            bench.milliseconds("jarvis wait", repo, "", **variables)
        left = len(list(temporary.iterdir()))
        what = "SIGTERM" if ending == signal.SIGTERM else "SIGKILL and the next run"
        bench.row(f"temporary folders left by a tick after {what}", str(left), "0", ended and left == 0)
    shutil.rmtree(repo / "data")

    if bench.has("git-lfs"):
        bench.output("git lfs install --local --skip-repo && git lfs track '*.psd'", repo)
        for number in range(1, 4):
            (repo / "draft.psd").write_bytes(os.urandom(1 << 20))
            bench.milliseconds("jarvis tick", repo, "reviewed", **later(number))
        stored = bytes_under(repo / ".git/lfs/objects")
        bench.row("bytes in `.git/lfs` after three ticks", str(stored), "0", stored == 0)

    gate = '[gates.loud]\nrun = "yes a line of output | head -c 100000000"\n'
    (repo / "jarvis.toml").write_text(f'{gate}[[merge]]\ninto = ["main"]\ntier = 3\ngates = ["loud"]\n')
    bench.output("git add jarvis.toml && JARVIS=0 git commit -qm Gate && jarvis trust --yes", repo)
    most = 0
    for _ in range(4):
        bench.output("jarvis gate --no-cache", repo)
        most = max(most, bytes_under(repo / ".git/jarvis/logs") >> 20)
    bench.row("logs after each of four gate runs of 100 MB", f"at most {most} MB", "200 MB", most <= 200)
    shutil.rmtree(repo)


def like_git(bench: Bench) -> Path:
    """A repository with the proportions of git/git: 2,500 files in `t/`, and 45 MB of text in all."""
    target = bench.scratch / "like-git.git"
    files = {f"t/t{n:04}-case.sh": f"#!/bin/sh\n# Case {n}.\n" + "test_the_case one two\n" * 180 for n in range(2500)}
    for number in range(2200):
        lines = (f"Check the count of part {number} in step {step}, and list/ it.\n" for step in range(6))
        filler = "".join(f"The code of entry {number * step} is a constant one.\n" for step in range(350))
        files[f"notes/part-{number}.txt"] = "".join(lines) + filler
    files["README.md"] = "Run `t/t0001-case.sh` first.\n"
    stream = "".join(f"M 100644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items())
    bench.output(f"git init -q --bare {target.name}")
    bench.output("git fast-import --quiet", target, f"commit refs/heads/main\n{AUTHOR} 1 +0000\ndata 0\n{stream}")
    return target


def rename(bench: Bench) -> None:
    """`BENCH_GIT` names a clone of git/git. Without it, a like tree is generated."""
    real = os.environ.get("BENCH_GIT")
    repo = bench.clone(Path(real).resolve() if real else like_git(bench), "rename", True)
    name = "git/git" if real else "a tree like git/git"
    bench.output("git mv t tests", repo)

    def pre_commit(number: int) -> float:
        # A change that has been reviewed would not be reviewed again.
        append(repo / "README.md", f"Line {number}.")
        bench.output("git add README.md", repo)
        return bench.milliseconds("jarvis hook pre-commit", repo)

    median = bench.medians({"hook": pre_commit}, 3)["hook"]
    bench.row(f"pre-commit on `git mv t tests` in {name}", f"{median:.0f} ms", "2 s", median <= 2000)
    bench.output("JARVIS=0 git commit -qm Move && jarvis wait && echo Unrelated. >other.txt", repo)

    def findings(number: int) -> float:
        append(repo / "other.txt", f"Line {number}.")
        return bench.milliseconds("jarvis findings", repo, "stale-path")

    median = bench.medians({"findings": findings}, 5)["findings"]
    bench.row("`findings` after that commit and an unrelated edit", f"{median:.0f} ms", "300 ms", median <= 300)
    shutil.rmtree(repo)


def branches(bench: Bench) -> None:
    repo, start = bench.scratch / "branches", int(time.time()) - COMMITS * 3600
    bench.output("git init -q branches")
    stream = [
        f"commit refs/heads/main\nmark :{n + 1}\n{AUTHOR} {start + n * 3600} +0000\ndata 0\n" for n in range(COMMITS)
    ]
    stream += [f"reset refs/heads/b{n}\nfrom :{n * (COMMITS // BRANCHES) + 1}\n" for n in range(BRANCHES)]
    bench.output("git fast-import --quiet", repo, "".join(stream))
    bench.output("git pack-refs --all && jarvis install-hooks && git switch -qc side", repo)
    (repo / "debug.py").write_text("def f():\n    breakpoint()\n")
    bench.output("git add . && JARVIS=0 git commit -qm Debug && jarvis wait", repo)

    def timed(line: str, expect: str, number: int) -> float:
        # The branch of the finding moves each time, so that it has to be found again.
        bench.output("git switch -q side && JARVIS=0 git commit -q --allow-empty -m More && git switch -q main", repo)
        if line.startswith("git commit"):
            append(repo / "notes.txt", f"Line {number}.")
            bench.output("git add .", repo)
        elapsed = bench.milliseconds(line, repo, expect, **(later(number) if line == "jarvis tick" else {}))
        bench.settle(repo)
        return elapsed

    lines = {
        "jarvis status": "1 open",
        "jarvis findings": "side",
        "jarvis ready": "",
        "git commit -qm Edit": "",
        "jarvis tick": "next check",
    }
    for line, expect in lines.items():
        median = statistics.median(timed(line, expect, number) for number in range(5))
        what = f"`{line}` with a finding, {BRANCHES:,} branches and no commit-graph"
        bench.row(what, f"{median:.0f} ms", "300 ms", median <= 300)
    shutil.rmtree(repo)


def worker(bench: Bench) -> None:
    repo, calls = bench.clone(bench.generated(1_000), "worker", True), bench.scratch / "calls"
    variables = spy(bench, f"echo >>{calls}")
    for number in range(2):
        (repo / module_path(number)).write_text(module(number, ("load", "store", "count", "check")))
        bench.output("git add -u && jarvis hook pre-commit && JARVIS=0 git commit -qm Edit", repo)
        calls.write_text("")
        bench.milliseconds("jarvis worker", repo, "", **variables)
    count = len(calls.read_text())
    bench.row("git processes of the worker after a commit", str(count), "8", count <= 8)


def thousand(bench: Bench) -> None:
    """`BENCH_SOURCES` names clones of large projects, set apart by colons. Their files are taken at even steps."""
    for source in filter(None, os.environ.get("BENCH_SOURCES", "").split(":")):
        repo = bench.clone(Path(source).resolve(), "thousand", True)
        names = [it for it in bench.output("git ls-files", repo).splitlines() if Path(it).suffix in SOURCES]
        names = [it for it in names if not (repo / it).is_symlink()]
        if len(names) < 1000:
            sys.exit(f"{source} has fewer than 1,000 source files")
        names = [names[number * len(names) // 1000] for number in range(1000)]
        size = sum((repo / name).stat().st_size for name in names) / 1e6
        for name in names:
            append(repo / name, f"{SOURCES[Path(name).suffix]} One more line.")
        for kind in ("edited", "added"):
            if kind == "added":
                removal = "git rm -q --cached -f --pathspec-from-file=- && JARVIS=0 git commit -qm Remove"
                bench.output(removal, repo, "\n".join(names))
            bench.output("git add -f --pathspec-from-file=-", repo, "\n".join(names))
            spent = statistics.median(bench.processor_time("jarvis hook pre-commit", repo, 60)[0] for _ in range(3))
            what = f"processor time of pre-commit, 1,000 {kind} files ({size:.1f} MB) of {source}"
            bench.row(what, f"{spent:.0f} ms", "2 s", spent <= 2000)
        shutil.rmtree(repo)


ALL = {case.__name__: case for case in (untracked, leftovers, rename, branches, worker, thousand)}
