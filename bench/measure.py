"""A scratch home, repositories in it, and interleaved timing."""

import os
import resource
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

GIT_CONFIG = """[user]
name = Bench
email = bench@example.com
[init]
defaultBranch = main
[gc]
auto = 0
[maintenance]
auto = false
"""

# A fresh interpreter, because a child's peak starts at the size of the process that starts it.
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


class Bench:
    def __init__(self, scratch: Path, binary: Path, tools: list[Path], real: Path, files: int, rounds: int):
        self.scratch, self.real, self.files, self.rounds = scratch, real, files, rounds
        self.missed = False
        (scratch / "bin").mkdir()
        (scratch / "bin/jarvis").symlink_to(binary)
        (scratch / ".gitconfig").write_text(GIT_CONFIG)
        path = os.pathsep.join([str(scratch / "bin"), *map(str, tools), os.environ["PATH"]])
        self.env = {"PATH": path, "HOME": str(scratch), "GIT_CONFIG_NOSYSTEM": "1", "JARVIS_ON_BATTERY": "0"}

    def has(self, program: str) -> bool:
        return shutil.which(program, path=self.env["PATH"]) is not None

    def output(self, line: str, cwd: Path | None = None, stdin: str | None = None) -> str:
        done = subprocess.run(
            line,
            shell=True,
            cwd=cwd or self.scratch,
            env=self.env,
            input=stdin,
            text=True,
            capture_output=True,
            check=False,
        )
        if done.returncode:
            sys.exit(f"`{line}` failed in {cwd}:\n{done.stdout}{done.stderr}")
        return done.stdout.strip()

    def milliseconds(self, line: str, cwd: Path, expect: str = "", **variables: str) -> float:
        """Times one command, with no shell around it. A failure ends the run: it would time nothing."""
        program, *arguments = shlex.split(line)
        command = [shutil.which(program, path=self.env["PATH"]) or program, *arguments]
        start = time.perf_counter()
        done = subprocess.run(command, cwd=cwd, env=self.env | variables, capture_output=True, check=False)
        elapsed = time.perf_counter() - start
        said = (done.stdout + done.stderr).decode(errors="replace")
        if done.returncode or expect not in said:
            sys.exit(f"`{line}` in {cwd} exited with {done.returncode}; expected {expect!r} in:\n{said}")
        return elapsed * 1000

    def processor_time(self, line: str, cwd: Path, longest: int) -> tuple[float, str]:
        """The milliseconds that a command and its children compute, at most `longest` seconds, and its output."""
        start = resource.getrusage(resource.RUSAGE_CHILDREN)
        limited = f"ulimit -t {longest}; exec {line}"
        done = subprocess.run(limited, shell=True, cwd=cwd, env=self.env, text=True, capture_output=True, check=False)
        end = resource.getrusage(resource.RUSAGE_CHILDREN)
        return (end.ru_utime + end.ru_stime - start.ru_utime - start.ru_stime) * 1000, done.stdout

    def megabytes(self, line: str, cwd: Path) -> float:
        """The peak resident memory of the largest process that a command runs."""
        peak = int(self.output(f"{shlex.quote(sys.executable)} -S -c {shlex.quote(PEAK)} {line}", cwd))
        return peak / (1e6 if sys.platform == "darwin" else 1e3)

    def settle(self, repo: Path) -> None:
        """Lets background work end, so that it slows nobody else's turn."""
        if (repo / ".git/jarvis").exists():
            self.output("jarvis wait", repo)
            time.sleep(0.05)

    def medians(self, turns: dict[str, Callable[[int], float]], rounds: int) -> dict[str, float]:
        """Gives each contender a turn in every round. The first round only warms up."""
        times: dict[str, list[float]] = {name: [] for name in turns}
        for number in range(rounds + 1):
            for name, turn in turns.items():
                times[name].append(turn(number))
        return {name: statistics.median(values[1:]) for name, values in times.items()}

    def clone(self, source: Path, name: str, with_jarvis: bool = False) -> Path:
        target = self.scratch / name
        if not target.exists():
            self.output(shlex.join(["git", "clone", "-q", str(source), name]))
            self.output("git checkout -q -B main", target)
            # An index written in the same second as its files makes git read them all, every time.
            time.sleep(1.1)
            self.output("git update-index -q --refresh", target)
            if with_jarvis:
                self.output("jarvis install-hooks", target)
        return target

    def generated(self, files: int) -> Path:
        """A bare repository of small Python modules, a hundred to a folder."""
        target = self.scratch / f"generated-{files}.git"
        if not target.exists():
            stream = ["commit refs/heads/main\ncommitter Bench <bench@example.com> 1700000000 +0000\ndata 5\nStart\n"]
            for number in range(files):
                text = module(number)
                stream.append(f"M 100644 inline {module_path(number)}\ndata {len(text)}\n{text}\n")
            self.output(f"git init -q --bare {target.name}")
            self.output("git fast-import --quiet", target, stdin="".join(stream))
        return target

    def row(self, what: str, measured: str, bar: str = "", met: bool | None = None) -> None:
        self.missed |= met is False
        print(f"| {what} | {measured} | {bar} | {'' if met is None else 'yes' if met else 'no'} |", flush=True)

    def ratio(self, what: str, ours: float, theirs: float, against: str, most: float) -> None:
        measured = f"{ours:.1f} ms, {ours / theirs:.2f} × {against} ({theirs:.1f} ms)"
        self.row(what, measured, f"{most} ×", ours <= most * theirs)


def module_path(number: int) -> str:
    return f"area_{number // 10_000}/part_{number // 100}/module_{number}.py"


def module(number: int, verbs: tuple[str, ...] = ("load", "store", "count")) -> str:
    return "\n\n".join(f"def {verb}_record_{number}(items):\n    return len(items) + {number}\n" for verb in verbs)
