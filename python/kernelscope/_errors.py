"""The package's exception and its warning, and the faults that an exception carries."""

from collections.abc import Iterable
from typing import TypedDict


class Fault(TypedDict):
    """A mistake in a kernel, with the fields of `--json`. What is not known is None."""

    kind: str
    kernel: str | None
    file: str | None
    line: int | None
    other_line: int | None
    message: str


class Error(Exception):
    """Anything that goes wrong. If a kernel is at fault, `faults` says how and where."""

    __module__ = "kernelscope"

    def __init__(self, message: str, faults: Iterable[Fault] = ()) -> None:
        super().__init__(message)
        self.faults = list(faults)


class KernelWarning(UserWarning):
    """A problem that did not stop the call, such as a launch too large to check in full."""

    __module__ = "kernelscope"
