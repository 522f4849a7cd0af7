"""From an editor's save to the diagnostics for it."""

import json
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from typing import Any

from measure import Bench

BAR = 100
# Between saves, in which the server reads the journal that the last one wrote.
PAUSE = 0.3


class Editor:
    def __init__(self, bench: Bench, repo: Path):
        command = [str(bench.scratch / "bin/jarvis"), "lsp"]
        self.server = subprocess.Popen(command, env=bench.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.server.stdin and self.server.stdout
        self.input, self.output = self.server.stdin, self.server.stdout
        self.version = 0
        self.send("initialize", {"capabilities": {}, "rootUri": repo.as_uri()}, id=1)
        self.receive()
        self.send("initialized", {})

    def send(self, method: str, params: dict[str, Any], **more: int) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.input.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.input.flush()

    def receive(self) -> Any:
        header = self.output.readline()
        if not header:
            sys.exit("the language server has ended")
        self.output.readline()
        message = json.loads(self.output.read(int(header.split(b":")[1])))
        if message.get("method") == "window/showMessage":
            sys.exit(message["params"]["message"])
        return message

    def open(self, path: Path) -> None:
        document = {"uri": path.as_uri(), "languageId": "python", "version": 0, "text": path.read_text()}
        self.send("textDocument/didOpen", {"textDocument": document})

    def save(self, path: Path, text: str, expect: str) -> float:
        """The milliseconds from the save until a diagnostic says `expect`."""
        self.version += 1
        document = {"uri": path.as_uri(), "version": self.version}
        self.send("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})
        time.sleep(PAUSE)
        path.write_text(text)
        start = time.perf_counter()
        self.send("textDocument/didSave", {"textDocument": document})
        while not any(expect in it["message"] for it in self.receive()["params"].get("diagnostics", [])):
            pass
        return (time.perf_counter() - start) * 1000

    def close(self) -> None:
        self.server.communicate()


def editor(bench: Bench) -> None:
    """Each save brings one finding and fixes the last one, in the middling and in the largest Python file."""
    repo = bench.clone(bench.real, "editor", True).resolve()
    names = bench.output("git ls-files '*.py' ':!tests' ':!examples' ':!docs' ':!*__init__.py'", repo).splitlines()
    paths = sorted((repo / name for name in names), key=lambda path: (path.stat().st_size, path))
    if not paths:
        bench.row("save in an editor", "not measured: the repository has no Python")
        return

    def turn(session: Editor, path: Path, text: str, number: int) -> float:
        name = f"bench_module_{number}"
        return session.save(path, f"{text}import {name}\n", f"`{name}`")

    for path in (paths[len(paths) // 2], paths[-1]):
        text, session = path.read_text(), Editor(bench, repo)
        session.open(path)
        median = bench.medians({"save": partial(turn, session, path, text)}, bench.rounds)["save"]
        session.close()
        path.write_text(text)
        what = f"save to diagnostics in an editor, file of {len(text.splitlines()):,} lines"
        bench.row(what, f"{median:.0f} ms", f"{BAR} ms", median < BAR)
