"""A change that can be made at any size."""

import re
from dataclasses import dataclass

Files = dict[str, str]


@dataclass(frozen=True)
class Case:
    """The change is written as a sketch: `== PATH`, and then lines that start with `+`, `-` or a space.

    What stands between « and » is repeated. In it, § is the number of the turn and ¤ a word for it.
    The rule has to report something, so a change of sound items holds one fault too.
    """

    rule: str
    name: str
    sketch: str
    size: int = 1000
    # A pattern for the reasons for which the review may be incomplete, where a rule has a limit.
    limit: str = ""
    config: str = ""

    @property
    def title(self) -> str:
        return f"{self.rule}: {self.name}"

    def sides(self, size: int) -> tuple[Files, Files]:
        def repeated(found: re.Match[str]) -> str:
            return "".join(found[1].replace("§", str(turn)).replace("¤", word(turn)) for turn in range(size))

        before: dict[str, list[str]] = {}
        after: dict[str, list[str]] = {}
        path = ""
        for line in re.sub(r"«(.*?)»", repeated, self.sketch, flags=re.DOTALL).splitlines():
            if line.startswith("== "):
                path = line[3:]
                continue
            for side in {"-": [before], "+": [after], " ": [before, after]}[line[0]]:
                side.setdefault(path, []).append(line[1:] + "\n")
        return joined(before), joined(after)


def joined(files: dict[str, list[str]]) -> Files:
    return {path: "".join(lines) for path, lines in files.items()}


def word(number: int) -> str:
    """Letters that spell nothing, so that no dictionary has a word on them."""
    return "".join("bcdfgjkqxz"[int(digit)] for digit in f"{number:05}")


def added(text: str) -> str:
    return marked("+", text)


def removed(text: str) -> str:
    return marked("-", text)


def kept(text: str) -> str:
    return marked(" ", text)


def marked(sign: str, text: str) -> str:
    """Puts a sign before each line, and within a repetition that starts the line."""
    return re.sub(r"(?m)^(?!»*\Z)([«»]*)", lambda found: found[1] + sign, text)


def new(path: str, text: str) -> str:
    return f"== {path}\n{added(text)}"


def old(path: str, text: str) -> str:
    return f"== {path}\n{kept(text)}"


def each(sketch: str) -> str:
    return f"«{sketch}»"
