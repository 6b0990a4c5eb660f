"""Pictures, profiles and traces. Each is plain data, which a notebook shows inline."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import _html
from ._options import FilePath

WARP_SIZE = 32

# Each kind of access, with the unit of its cost.
ACCESSES = {
    "global_load": "sectors",
    "global_store": "sectors",
    "shared_load": "wavefronts",
    "shared_store": "wavefronts",
}


@dataclass(frozen=True)
class Picture:
    """What the window would show."""

    png: bytes = field(repr=False)

    def save(self, path: FilePath) -> None:
        Path(path).write_bytes(self.png)

    def _repr_png_(self) -> bytes:
        return self.png


def _access_table(counts: dict[str, Any]) -> str:
    rows = [
        (
            f"{kind.replace('_', ' ')}s",
            counts[f"{kind}_requests"],
            counts[f"{kind}_{unit}"],
            counts[f"{kind}_ideal_{unit}"],
            unit,
        )
        for kind, unit in ACCESSES.items()
        if counts[f"{kind}_requests"]
    ]
    return _html.table(("access", "requests", "cost", "ideal", "unit"), rows) if rows else ""


def _line_row(line: dict[str, Any]) -> list[object]:
    def total(space: str, name: str) -> int:
        return int(line[f"{space}_load_{name}"] + line[f"{space}_store_{name}"])

    lanes = line["lane_instructions"] / (WARP_SIZE * line["instructions"])
    return [
        f"{Path(line['file']).name}:{line['line']}",
        line["text"],
        *(total("global", name) for name in ("sectors", "ideal_sectors")),
        *(total("shared", name) for name in ("wavefronts", "ideal_wavefronts")),
        round(100 * lanes),
        line["barriers"],
    ]


@dataclass(frozen=True)
class Profile:
    """What each kernel's lines did, as simt counts it. `kernels` is as in `profile --json`."""

    kernels: list[dict[str, Any]]

    @property
    def counts(self) -> dict[str, int]:
        """The totals over all the kernels."""
        totals: dict[str, int] = {}
        for kernel in self.kernels:
            for name, value in kernel.items():
                if isinstance(value, int):
                    totals[name] = totals.get(name, 0) + value
        return totals

    def __repr__(self) -> str:
        return f"<Profile of {', '.join(kernel['name'] for kernel in self.kernels) or 'no launch'}>"

    def _repr_html_(self) -> str:
        columns = ("sectors", "ideal", "wavefronts", "ideal", "lanes active, %", "barriers")
        return "".join(
            _html.paragraph(
                f"The counts of {kernel['name']}, for {kernel['groups_traced']:,} of its "
                f"{kernel['groups']:,} groups"
            )
            + _access_table(kernel)
            + _html.table(("worst first", "source", *columns), map(_line_row, kernel["lines"]))
            for kernel in self.kernels
        ) or _html.paragraph("The step launched no kernel.")


@dataclass(frozen=True)
class Trace:
    """One moment of a group's trace. The fields are those of `trace` in `--json`."""

    kernel: str
    group: list[int]
    tick: int
    ticks: int
    warp: int
    file: str | None
    line: int
    sentence: str
    accesses: list[dict[str, Any]] = field(repr=False)
    thread: dict[str, Any] | None = field(repr=False)
    counts: dict[str, int] = field(repr=False)
    picture: Picture | None = field(repr=False)  # None if OpenGL does not start.

    def _repr_html_(self) -> str:
        shown = _html.image(self.picture.png, f"The trace of {self.kernel}") if self.picture else ""
        return shown + _html.paragraph(self.sentence) + _access_table(self.counts)
