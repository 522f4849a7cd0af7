"""Serves a folder on loopback: its files as they are, and its `*.tgz` packages as an npm registry.

usage: serve.py FOLDER PORT_FILE
"""

import base64
import hashlib
import json
import os
import sys
import tarfile
from functools import cache
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any


@cache
def manifest(package: Path, host: str) -> dict[str, Any]:
    with tarfile.open(package) as archive:
        file = archive.extractfile(next(it for it in archive if it.name == "package/package.json"))
        assert file
        fields = json.load(file)
    digest = base64.b64encode(hashlib.sha512(package.read_bytes()).digest()).decode()
    return {**fields, "dist": {"tarball": f"http://{host}/{package.name}", "integrity": f"sha512-{digest}"}}


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self) -> None:
        name = self.path.lstrip("/")
        found = [manifest(it, self.headers["Host"]) for it in sorted(Path().glob("*.tgz"))]
        versions = {it["version"]: it for it in found if it["name"] == name}
        if name.startswith("forbidden/"):
            self.send_error(403)
        elif versions:
            times = dict.fromkeys(versions, "2020-01-01T00:00:00Z")
            body = {"name": name, "versions": versions, "time": times, "dist-tags": {"latest": max(versions)}}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())
        else:
            super().do_GET()


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    Path(sys.argv[2]).write_text(f"{server.server_port}\n")
    server.serve_forever()
