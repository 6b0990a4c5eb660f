#!/usr/bin/env python3
"""Checks the host's structure, as docs/architecture.md describes it.

No file may include a header of a higher layer, and a sim may include nothing of the host but the
installed headers. No files may include or use each other in a circle. What a file uses is read from
the symbols of its object file, so build first.
"""

import argparse
import graphlib
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


def read_layers() -> list[str]:
    """The layers' names, from the bottom up."""
    text = (ROOT / "app/CMakeLists.txt").read_text(encoding="utf-8")
    (names,) = re.findall(r"^set\(layers (.+)\)$", text, re.MULTILINE)
    return str(names).split()


def included_file(source: Path, name: str) -> Path | None:
    """The file of the project that an #include names, as the compiler would find it."""
    folders = (source.parent, ROOT / "app", ROOT / "app/include", ROOT / "kernels", ROOT / "sims")
    found = ((folder / name).resolve() for folder in folders if (folder / name).is_file())
    return next(found, None)


def rank(path: Path, layers: list[str]) -> int:
    """A file's layer. The installed headers and the kernels lie below every layer."""
    parts = path.relative_to(ROOT).parts
    return layers.index(parts[1]) if parts[0] == "app" and parts[1] != "include" else -1


def may_include(source: Path, header: Path, layers: list[str]) -> bool:
    if source.is_relative_to(ROOT / "app") and header.is_relative_to(ROOT / "sims"):
        return False
    return rank(header, layers) <= rank(source, layers)


def circles(graph: dict[Path, set[Path]]) -> Iterator[str]:
    """Describes one circle of the graph, if it has any."""
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        circle = (str(path.relative_to(ROOT)) for path in reversed(error.args[1]))
        yield "these files use each other in a circle: " + " -> ".join(circle)


def wrong_includes(layers: list[str]) -> Iterator[str]:
    includes: dict[Path, set[Path]] = {}
    for folder in ("app", "sims", "kernels"):
        for source in sorted((ROOT / folder).rglob("*")):
            if source.suffix not in (".c", ".h", ".cl"):
                continue
            names = INCLUDE.findall(source.read_text(encoding="utf-8"))
            includes[source] = {path for name in names if (path := included_file(source, name))}
    for source, headers in includes.items():
        for header in headers:
            if not may_include(source, header, layers):
                yield f"{source.relative_to(ROOT)} may not include {header.relative_to(ROOT)}"
    yield from circles(includes)


def read_dependencies(build: Path) -> dict[Path, set[Path]]:
    """For each source file of the host and the sims, the files whose symbols it uses."""
    defined: dict[str, Path] = {}
    used: dict[Path, list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text(encoding="utf-8")):
        source = Path(entry["file"]).resolve()
        if not (source.is_relative_to(ROOT / "app") or source.is_relative_to(ROOT / "sims")):
            continue
        (output,) = re.findall(r" -o (\S+)", entry["command"])
        command = ["nm", "--extern-only", "--portability", str(Path(entry["directory"], output))]
        listing = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        symbols = [line.split()[:2] for line in listing.splitlines()]
        defined |= {name: source for name, kind in symbols if kind != "U"}
        used[source] = [name for name, kind in symbols if kind == "U"]
        if source.is_relative_to(ROOT / "sims"):  # The installed headers declare these.
            used[source] = [name for name in used[source] if not name.startswith("ks_")]
    return {
        source: {defined[name] for name in names if name in defined}
        for source, names in used.items()
    }


def wrong_dependencies(build: Path, layers: list[str]) -> Iterator[str]:
    dependencies = read_dependencies(build)
    for source, others in dependencies.items():
        for other in others:
            if rank(source, layers) < rank(other, layers):
                yield f"{source.relative_to(ROOT)} uses {other.relative_to(ROOT)}, a higher layer"
    yield from circles(dependencies)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    layers = read_layers()
    faults = [*wrong_includes(layers), *wrong_dependencies(parser.parse_args().build, layers)]
    for fault in faults:
        print(f"check_layers.py: {fault}", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
