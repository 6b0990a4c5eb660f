#!/usr/bin/env python3
"""Writes the reference tables and the man page from what kernelscope says about itself.

docs/reference.md and packaging/kernelscope.1 are written whole. Each docs/SIM.md must have these
two lines for each of parameters, presets, kernels and observables, and gets the table between them:

    <!-- reference: parameters -->
    <!-- /reference -->

assets/kernel_digests.txt gets a line for each kernel file that has changed, and never loses one.
"""

import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
NOTICE = "Written by tools/reference.py from the program's own tables. Do not edit."
END_MARKER = "<!-- /reference -->"
PRESET_KEYS = 9
DIGESTS = "assets/kernel_digests.txt"

Entry = dict[str, Any]  # An object from the program's JSON.


class SourceError(Exception):
    """The program's output, or a page, is not as this script needs it."""


@dataclass
class Help:
    """The parts of --help. Forms and options are pairs of what is typed and what it does."""

    usage: str = ""
    summary: str = ""
    forms: list[tuple[str, str]] = field(default_factory=list)
    options: list[tuple[str, str]] = field(default_factory=list)
    examples: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def ask(program: Path, *arguments: str) -> str:
    command = [str(program), *arguments]
    environment = os.environ | {"LC_ALL": "C.UTF-8"}
    try:
        done = subprocess.run(command, capture_output=True, encoding="utf-8", env=environment)
    except OSError as error:
        raise SourceError(f"cannot run {program}: {error.strerror}; build it first") from error
    if done.returncode != 0:
        raise SourceError(f"'{' '.join(command)}' failed: {done.stderr.strip()}")
    return done.stdout


def ask_list(program: Path, *what: str) -> Entry:
    answer: Entry = json.loads(ask(program, "list", *what, "--json"))
    return answer


def two_columns(line: str) -> tuple[str, str]:
    match = re.fullmatch(r" +(\S.*?)  +(\S.*)", line)
    if not match:
        raise SourceError(f"this line of --help needs two spaces before its meaning: {line}")
    return match[1], match[2]


def parse_help(text: str) -> Help:
    parts = Help()
    for paragraph in text.strip().split("\n\n"):
        first, *rest = lines = paragraph.splitlines()
        if first == "Usage:":  # GLib's ellipsis depends on the locale.
            parts.usage = re.sub(r"\[OPTION.\]", "[OPTION...]", rest[0].strip())
        elif first.endswith("Options:"):
            parts.options += map(two_columns, rest)
        elif first == "Examples:":
            parts.examples += map(str.strip, rest)
        elif first.startswith(" "):
            parts.forms += map(two_columns, lines)
        elif parts.summary:
            parts.notes.append(" ".join(lines))
        else:
            parts.summary = " ".join(lines)
    return parts


def command_form(command: Entry) -> str:
    return f"{command['name']} {command['usage']}".strip()


def plain(text: str) -> str:
    """Text that Markdown shows as it stands."""
    return re.sub(r"([\\*`<\[]|(?<!\w)_|_(?!\w))", r"\\\1", text)


def code(text: str) -> str:
    return f"`{text}`"


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [" | ".join(cell.replace("|", r"\|") for cell in row) for row in [heads, *rows]]
    head, *body = (f"| {line} |" for line in lines)
    return "\n".join([head, "|---" * len(heads) + "|", *body]) if body else "There are none."


def parameter_row(parameter: Entry) -> list[str]:
    value = parameter["default"]
    default = code(f"{value:g}" if isinstance(value, float) else str(value))
    return [
        code(parameter["name"]),
        "automatic" if parameter["automatic"] else default,
        plain(parameter["range"]),
        plain(parameter["help"]) + (" A change restarts." if parameter["restarts"] else ""),
    ]


def kernel_link(sim: Entry, kernel: Entry) -> str:
    source = f"kernels/{sim['name']}/{kernel['name']}.cl"
    name = code(kernel["name"])
    return f"[{name}](../{source})" if (ROOT / source).exists() else name


def sim_tables(sim: Entry) -> dict[str, str]:
    presets = [
        [str(key) if key <= PRESET_KEYS else "", code(preset["name"]), plain(preset["help"])]
        for key, preset in enumerate(sim["presets"], start=1)
    ]
    kernels = [[kernel_link(sim, each), plain(each["help"])] for each in sim["kernels"]]
    observables = [[code(each["name"]), plain(each["help"])] for each in sim["observables"]]
    parameters = map(parameter_row, sim["params"])
    return {
        "parameters": table(["Parameter", "Default", "Range", "Meaning"], parameters),
        "presets": table(["Key", "Preset", "What it shows"], presets),
        "kernels": table(["Kernel", "The idea"], kernels),
        "observables": table(["Observable", "Meaning"], observables),
    }


def sim_page(name: str, sim: Entry) -> str:
    """The page as it is, with fresh tables between its markers."""
    if not (ROOT / name).exists():
        raise SourceError(f"the sim {sim['name']} has no page; write {name}")
    text = (ROOT / name).read_text(encoding="utf-8")
    for kind, fresh in sim_tables(sim).items():
        marker = f"<!-- reference: {kind} -->"
        before, _, rest = text.partition(marker)
        old, end, after = rest.partition(END_MARKER)
        if not end or "<!--" in old or marker in after:
            raise SourceError(f"{name} needs the lines '{marker}' and '{END_MARKER}', once")
        text = f"{before}{marker}\n\n{fresh}\n\n{END_MARKER}{after}"
    return text


def reference_page(parts: Help, sims: list[Entry], commands: list[Entry]) -> str:
    def meanings(head: str, pairs: list[tuple[str, str]]) -> str:
        return table([head, "Meaning"], ([code(typed), plain(text)] for typed, text in pairs))

    sim_rows = [[f"[{code(sim['name'])}]({sim['name']}.md)", plain(sim["help"])] for sim in sims]
    command_rows = [
        [code(command_form(each)), plain(each["keys"]), plain(each["help"])] for each in commands
    ]
    paragraphs = [
        f"<!-- {NOTICE} -->",
        "# Reference",
        "Every sim, option, command and key. [Using Kernelscope](usage.md) explains them.",
        f"```\n{parts.usage}\n```",
        "## Sims",
        table(["Sim", "What it shows"], sim_rows),
        "## Subcommands",
        meanings("Subcommand", parts.forms),
        "## Options",
        meanings("Option", parts.options),
        *map(plain, parts.notes),
        "## Commands and keys",
        "`--at` and F2 take commands as text.",
        table(["Command", "Keys", "Meaning"], command_rows),
    ]
    return "\n\n".join(paragraphs) + "\n"


def roff(text: str) -> str:
    """Text that man shows as it stands, and that can be pasted into a shell."""
    escapes = {"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", "^": r"\(ha", "~": r"\(ti"}
    escaped = "".join(escapes.get(c, c) if c.isascii() else f"\\[u{ord(c):04X}]" for c in text)
    return r"\&" + escaped if escaped.startswith(".") else escaped


def man_items(pairs: Iterable[tuple[str, str]]) -> list[str]:
    return [f".TP\n\\fB{roff(typed)}\\fR\n{roff(meaning)}" for typed, meaning in pairs]


def man_page(parts: Help, sims: list[Entry], commands: list[Entry]) -> str:
    command_items = [
        (command_form(each), f"{each['keys']}: {each['help']}" if each["keys"] else each["help"])
        for each in commands
    ]
    cache = "Kernels that have been built. It is safe to delete."
    manual = "The manual, under /usr or the prefix of the installation. It begins at README.md."
    lines = [
        f'.\\" {NOTICE}',
        '.TH KERNELSCOPE 1 "" Kernelscope "User Commands"',
        ".nh\n.ad l",
        ".SH NAME\nkernelscope \\- show GPU kernels at work",
        f".SH SYNOPSIS\n{roff(parts.usage)}",
        f".SH DESCRIPTION\n{roff(parts.summary)}",
        ".SH SIMS",
        *man_items((sim["name"], sim["help"]) for sim in sims),
        ".SH SUBCOMMANDS",
        *man_items(parts.forms),
        ".SH OPTIONS",
        *man_items(parts.options),
        *(f".PP\n{roff(note)}" for note in parts.notes),
        ".SH COMMANDS AND KEYS\n\\fB\\-\\-at\\fR and F2 take commands as text.",
        *man_items(command_items),
        ".SH EXAMPLES",
        *(f".PP\n{roff(example)}" for example in parts.examples),
        ".SH FILES",
        *man_items([("~/.cache/kernelscope", cache), ("share/doc/kernelscope", manual)]),
    ]
    return "\n".join(lines) + "\n"


def kernel_digests() -> str:
    """Every version of each file that `kernelscope edit` writes, as its path and its digest."""
    kernels = ROOT / "kernels"
    files = {path.relative_to(kernels).as_posix(): path for path in kernels.rglob("*")}
    files["kernelscope/arguments.h"] = ROOT / "app/include/kernelscope/arguments.h"
    lines = set((ROOT / DIGESTS).read_text(encoding="utf-8").splitlines()[1:])
    for name, path in files.items():
        if name.endswith((".cl", ".h")) and not name.startswith(("prelude/", "host/")):
            lines.add(f"{name} {hashlib.sha256(path.read_bytes()).hexdigest()[:16]}")
    heading = "# Each kernel file that has been shipped. tools/reference.py adds to this list."
    return "\n".join([heading, *sorted(lines)]) + "\n"


def fresh_files(program: Path) -> tuple[dict[str, str], list[str]]:
    """What each file should hold, by its path in the project; and why some pages cannot be made."""
    parts = parse_help(ask(program, "--help"))
    sims = ask_list(program)["sims"]
    commands = ask_list(program, "commands")["commands"]
    files = {
        "docs/reference.md": reference_page(parts, sims, commands),
        "packaging/kernelscope.1": man_page(parts, sims, commands),
        DIGESTS: kernel_digests(),
    }
    faults = []
    for sim in sims:
        name = f"docs/{sim['name']}.md"
        try:
            files[name] = sim_page(name, ask_list(program, sim["name"]))
        except SourceError as error:
            faults.append(str(error))
    return files, faults


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--check", action="store_true", help="write nothing; name the stale files")
    parser.add_argument(
        "--program", type=Path, default=ROOT / "build/kernelscope", help="the kernelscope to ask"
    )
    options = parser.parse_args()
    try:
        files, faults = fresh_files(options.program.absolute())
    except SourceError as error:
        files, faults = {}, [str(error)]
    for name, text in files.items():
        path = ROOT / name
        if path.exists() and path.read_text(encoding="utf-8") == text:
            continue
        if options.check:
            faults.append(f"{name} is stale; run tools/reference.py")
        else:
            path.write_text(text, encoding="utf-8")
            print(f"wrote {name}")
    for fault in faults:
        print(f"reference.py: {fault}", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
