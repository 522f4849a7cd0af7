"""`jarvis status --all` over twenty repositories."""

import json
import shlex
import shutil
import time
from pathlib import Path

from measure import Bench

COUNT = 20
BAR = 200


def populate(bench: Bench) -> None:
    """Every second clone has a finding in a commit, and every fourth has an alert and a question too."""
    for number in range(COUNT):
        repo = bench.scratch / f"listed-{number}"
        bench.output(shlex.join(["git", "clone", "-q", str(bench.real), repo.name]))
        bench.output("git checkout -q -B main && jarvis install-hooks", repo)
        if number % 2 == 0:
            (repo / "bench_pay.py").write_text("def pay():\n    breakpoint()\n")
            bench.output("git add bench_pay.py && git commit -qm Pay", repo)
        if number % 4 == 0:
            bench.output("jarvis alerts raise -p P1 Down && jarvis questions ask Which?", repo)
        bench.output("jarvis wait && jarvis collect", repo)


def repositories(bench: Bench) -> None:
    # The clones of the other cases are on the list too.
    shutil.rmtree(Path(bench.env["HOME"]) / ".local/state/jarvis/repositories", ignore_errors=True)
    populate(bench)
    lines = json.loads(bench.output("jarvis --json status --all"))["repositories"]
    if [line["needs_attention"] for line in lines] != [True] * (COUNT // 2) + [False] * (COUNT // 2):
        raise SystemExit(f"half of {COUNT} repositories should need attention:\n{lines}")
    start = int(time.time())

    def listing(seconds: int) -> float:
        return bench.milliseconds("jarvis status --all", bench.scratch, "1 finding", JARVIS_NOW=str(start + seconds))

    turns = {"fresh": lambda _: listing(0), "hours old": lambda number: listing(3600 * (number + 2))}
    for age, median in bench.medians(turns, bench.rounds).items():
        what = f"`status --all`, {COUNT} repositories, stored state {age}"
        bench.row(what, f"{median:.0f} ms", f"{BAR} ms", median < BAR)
