"""Ways to break one file of working code. They go by regular expressions, so a few do no harm."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    extensions: tuple[str, ...]
    # A function's first line. The match ends where a first parameter would start.
    definition: str
    # What to put there, or None where calls need not fit the parameters.
    parameter: str | None
    # A line that imports one name.
    imported: str | None


NAME = r"(?P<name>[A-Za-z_]\w{7,})"
SCRIPT_FUNCTION = rf"^(?:export )?(?:async )?function {NAME}\("
LANGUAGES = {
    "c": Language((".c",), rf"^\w[\w *]*[ *]{NAME}\((?=\w.*\) \{{$)", "int seeded, ", None),
    "c#": Language((".cs",), rf"^\s+(?:(?:public|private|static) )+[\w<>\[\]]+ {NAME}\((?=\w)", "int seeded, ", None),
    "c++": Language((".cpp", ".cc"), rf"^\w[\w:<> *&]*[ *&:]{NAME}\((?=\w[^;]*$)", "int seeded, ", None),
    "go": Language((".go",), rf"^func {NAME}\((?=\w)", "seeded int, ", r'^\t"(?:\w+/)*(?P<name>\w+)"$'),
    "java": Language(
        (".java",),
        rf"^ +(?:(?:public|private|static) )+[\w<>\[\]]+ {NAME}\((?=\w.*\{{$)",
        "int seeded, ",
        r"^import java\.[\w.]+\.(?P<name>\w+);$",
    ),
    "javascript": Language((".js",), SCRIPT_FUNCTION, None, r"^const (?P<name>\w+) = require\('[^']+'\);?$"),
    "kotlin": Language(
        (".kt",), rf"^ *(?:private )?fun {NAME}\((?=\w)", "seeded: Int, ", r"^import [\w.]+\.(?P<name>[A-Z]\w+)$"
    ),
    "php": Language(
        (".php",), rf"^ *(?:\w+ )*function {NAME}\((?=[\w$])", "int $seeded, ", r"^use [\w\\]+\\(?P<name>\w+);$"
    ),
    "python": Language((".py",), rf"^def {NAME}\((?=\w)", "seeded, ", r"^(?:from [\w.]+ )?import (?P<name>\w+)$"),
    "ruby": Language((".rb",), rf"^ +def {NAME}\((?=\w)", "seeded, ", None),
    "rust": Language(
        (".rs",), rf"^(?:pub )?fn {NAME}\((?=\w)", "seeded: u8, ", r"^(?:use | {4,8})(?:\w+::)+(?P<name>\w+)[;,]$"
    ),
    "shell": Language((".sh",), rf"^{NAME}\(\) \{{$", None, None),
    "swift": Language((".swift",), rf"^ *(?:private |static )*func {NAME}\((?=\w)", "seeded: Int, ", None),
    "typescript": Language(
        (".ts", ".tsx"), SCRIPT_FUNCTION, "seeded: number, ", r"^import (?:\{ )?(?P<name>\w+)(?: \})? from '[^']+';$"
    ),
}


@dataclass(frozen=True)
class Target:
    text: str
    language: Language
    chance: random.Random

    def pick(self, pattern: str | None, uses: str = "") -> re.Match[str] | None:
        """One match at random. `uses` is what has to follow its name somewhere else in the file."""
        found = list(re.finditer(pattern, self.text, re.MULTILINE)) if pattern else []
        self.chance.shuffle(found)
        return next((it for it in found if not uses or self.use_of(it, uses)), None)

    def use_of(self, declared: re.Match[str], follows: str) -> re.Match[str] | None:
        """The first use of a name on a line that is no comment."""
        uses = re.finditer(rf"(?<![\w.\"'/])({declared['name']}){follows}", self.text)
        for use in uses:
            line = self.text[self.text.rfind("\n", 0, use.start()) + 1 : use.end()]
            if not declared.start() <= use.start() < declared.end() and not re.search(r"#|//|^\s*/?\*", line):
                return use
        return None

    def replaced(self, start: int, end: int, by: str) -> str:
        return self.text[:start] + by + self.text[end:]


# The new text, and the name that a finding has to mention. Any finding of `syntax` counts for None.
Broken = tuple[str, str | None]
CALL = r"[( \n]"


def rename_function(target: Target) -> Broken | None:
    if not (it := target.pick(target.language.definition, CALL)):
        return None
    return target.replaced(*it.span("name"), it["name"] + "_renamed"), it["name"]


def add_parameter(target: Target) -> Broken | None:
    if not (parameter := target.language.parameter) or not (it := target.pick(target.language.definition, r"\(")):
        return None
    return target.replaced(it.end(), it.end(), parameter), it["name"]


def drop_import(target: Target) -> Broken | None:
    if not (it := target.pick(target.language.imported, r"[.(<:]")):
        return None
    return target.replaced(it.start(), it.end() + 1, ""), it["name"]


def misspell_call(target: Target) -> Broken | None:
    if not (it := target.pick(target.language.definition, CALL)) or not (call := target.use_of(it, CALL)):
        return None
    name = it["name"]
    at = target.chance.randrange(2, len(name) - 1)
    wrong = name[:at] + name[at + 1 :]
    return target.replaced(*call.span(1), wrong), wrong


def drop_bracket(target: Target) -> Broken | None:
    if not (it := target.pick(r"^[ \t]+\w[\w. =$]*\([\w., $]*(?P<bracket>\));?$")):
        return None
    return target.replaced(*it.span("bracket"), ""), None


ALL: dict[str, Callable[[Target], Broken | None]] = {
    "Function renamed": rename_function,
    "Parameter added": add_parameter,
    "Import dropped": drop_import,
    "Call misspelt": misspell_call,
    "Bracket dropped": drop_bracket,
}
