"""`launch`: one kernel, from its source, on the user's arrays."""

import contextlib
import functools
import os
import re
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, SupportsIndex

import numpy as np

from . import _html
from ._arguments import Buffer, Parameter, bind, whole_number
from ._arrays import contiguous, describe
from ._connection import Connection, warn
from ._errors import Error, Fault
from ._options import time_limit_option
from ._process import Message
from ._reports import Profile

Dimensions = SupportsIndex | Sequence[SupportsIndex]

DEFAULT_TIME_LIMIT = 10.0
ALIGNMENT = 64  # Of each array in the shared file.
MAX_BYTES_COUNTED_UNASKED = 128 << 20  # Counting copies the arrays twice more.
FATAL_FAULTS = ("build", "hang", "crash")  # These raise Error even with check=True.


class _NoCounts(dict[str, int]):
    """The counts of a launch that was not profiled. Looking one up says why."""

    def __init__(self, why: str) -> None:
        super().__init__()
        self._why = why

    def __missing__(self, name: str) -> int:
        raise Error(f"there is no count {name!r}: {self._why}")


@dataclass(frozen=True)
class Result:
    """What a launch has done, besides updating its arrays."""

    kernel: str
    device: str
    seconds: float  # The kernel's time on the device. On simt, that is the simulation's.
    faults: list[Fault]  # The first that check=True has found, if any.
    counts: dict[str, int]  # The profile's totals, with its `groups` and `groups_traced`.
    profile: Profile | None

    def _repr_html_(self) -> str:
        heading = _html.paragraph(f"Kernel {self.kernel} on {self.device}")
        faults = "".join(_html.code(f"{f['kind']}: {f['message']}") for f in self.faults)
        return heading + faults + (self.profile._repr_html_() if self.profile else "")


@dataclass(frozen=True)
class PreparedLaunch:
    """A launch whose arguments have been checked, in the form in which a request has it."""

    request: Message
    buffers: list[Buffer]

    def upload(self, connection: Connection) -> None:
        for buffer, array in zip(self.buffers, self.request["arrays"], strict=True):
            connection.write(contiguous(buffer.host.values), array["offset"])

    def download(self, connection: Connection) -> None:
        """Updates the user's arrays: all of them, or none if one of them cannot be."""
        offsets = (array["offset"] for array in self.request["arrays"])
        written = [pair for pair in zip(self.buffers, offsets, strict=True) if pair[0].is_written]
        for buffer, offset in sorted(written, key=lambda pair: pair[0].host.why_fixed is None):
            values, why_fixed = buffer.host.values, buffer.host.why_fixed
            native = values.dtype.newbyteorder("=")
            if not why_fixed and values.flags.c_contiguous and values.dtype == native:
                connection.read(values, offset)
                continue
            result = np.empty(values.shape, native)
            connection.read(result, offset)
            if not why_fixed:
                np.copyto(values, result)
            elif not _have_same_bits(result, contiguous(values)):
                raise Error(
                    f"the kernel wrote to '{buffer.name}', which cannot be updated, as "
                    f"{why_fixed}; pass a writable NumPy array. No array has been changed."
                )


def _have_same_bits(a: np.ndarray[Any, Any], b: np.ndarray[Any, Any]) -> bool:
    """Compares field by field, as a copy need not keep a struct's padding."""
    if a.dtype.names:
        return all(_have_same_bits(a[name], b[name]) for name in a.dtype.names)
    return a.tobytes() == b.tobytes()


class _Launcher:
    """Keeps one process for all launches, and starts another after that has crashed."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._lock = threading.RLock()
        self._connection: Connection | None = None
        self._time_limit = ""

    @contextlib.contextmanager
    def transaction(self, time_limit: float) -> Iterator[Connection]:
        option = time_limit_option(time_limit)
        with self._lock:
            if self._connection and (self._connection.has_ended() or option != self._time_limit):
                self._connection.kill()
                self._connection = None
            connection = self._connection = self._connection or Connection("launches", [option])
            self._time_limit = option
            try:
                with connection.transaction():
                    yield connection
            except Error as error:
                raise Error(_reword(str(error)), _reworded_faults(error.faults)) from None
            finally:
                if connection.is_busy:  # Nothing else can stop a kernel that was interrupted.
                    connection.kill()


_launcher = _Launcher()
os.register_at_fork(after_in_child=_launcher.reset)


def _reword(message: str) -> str:
    """The program speaks of steps and options, and a launch has neither."""
    message = re.sub(r"^(in step 1, |step 1 failed on \S+ )", "", message)
    message = re.sub(r"as in 'shared (\d+)'", r"as in shared=\1", message)
    return message.replace("--time-limit", "time_limit").replace("--check", "check=True")


def _reworded_faults(faults: list[Fault]) -> list[Fault]:
    return [{**fault, "message": _reword(fault["message"])} for fault in faults]


def file_name(source: str) -> str:
    """Returns a name whose extension tells the source's language."""
    code = re.sub(r"//[^\n]*|/\*.*?\*/", " ", source, flags=re.DOTALL)
    return "kernel.cu" if "__global__" in code else "kernel.cl"


@functools.lru_cache(maxsize=64)
def _signature(source: str, kernel: str, time_limit: float) -> tuple[Message, list[Parameter]]:
    named = {"file": file_name(source), "source": source, "kernel": kernel}
    with _launcher.transaction(time_limit) as connection:
        reply = connection.exchange({"op": "describe", **named})
    if reply["error"]:
        raise Error(reply["error"], reply["faults"])
    return named, [Parameter(**described) for described in reply["parameters"]]


def _dimensions(sizes: Dimensions, what: str) -> list[int]:
    listed = list(sizes) if np.ndim(sizes) == 1 else [sizes]  # type: ignore[arg-type]
    if not 1 <= len(listed) <= 3:
        raise Error(f"{what} must have one, two or three sizes, not {sizes!r}")
    checked = [whole_number(size, f"each size of {what}", 1, 2**31 - 1) for size in listed]
    return checked + [1] * (3 - len(checked))


def prepare(
    source: str,
    kernel: str,
    grid: Dimensions,
    block: Dimensions,
    args: Sequence[Any],
    shared: SupportsIndex,
    time_limit: float = DEFAULT_TIME_LIMIT,
) -> PreparedLaunch:
    """Checks a launch against the kernel's signature."""
    if not isinstance(source, str) or not isinstance(kernel, str):
        raise Error("the source and the kernel's name must be strings; for a file, pass its text")
    time_limit_option(time_limit)
    named, parameters = _signature(source, kernel, time_limit)
    shared_bytes = whole_number(shared, "shared", 0, 2**31)
    if shared_bytes and named["file"].endswith(".cl"):
        raise Error("shared is for CUDA C; in OpenCL C, pass ks.Local(nbytes) for a local pointer")
    bound = bind(kernel, parameters, args)
    arrays, offset = [], 0
    for buffer in bound.buffers:
        values = buffer.host.values
        place = offset if values.size else 0  # An empty array must not lie past the file's end.
        arrays.append({**describe(values, buffer.name, place), "writable": buffer.is_written})
        offset += -(-values.nbytes // ALIGNMENT) * ALIGNMENT
    sizes = {"grid": _dimensions(grid, "grid"), "block": _dimensions(block, "block")}
    request = {"arrays": arrays, "arguments": bound.values, "shared": shared_bytes}
    return PreparedLaunch({**named, **sizes, **request}, bound.buffers)


def launch(
    source: str,
    kernel: str,
    grid: Dimensions,
    block: Dimensions,
    args: Sequence[Any] = (),
    *,
    shared: SupportsIndex = 0,
    device: str | None = None,
    check: bool = False,
    profile: bool | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
) -> Result:
    """Runs one kernel of a CUDA C or OpenCL C source, and updates the arrays of `args` in place.

    `grid` counts groups (blocks) and `block` the threads of one, as in CUDA. `shared` is the size
    in bytes of `extern __shared__` memory. `device` is an ID such as "cuda", "opencl" or "simt".

    With `check`, a race, a stray access or the like goes in the result's `faults`. Without it, any
    fault that shows raises Error. A crash always does, and so does a kernel that runs for longer
    than `time_limit` seconds, unless that is 0. After an Error, the arrays are as they were.

    `profile` fills in the result's `counts`. By default that is done with `check`, and on simt for
    up to 128 MiB of arrays.
    """
    if not isinstance(device, str | None):
        raise Error(f"device must be an ID such as 'cuda', 'opencl' or 'simt', not {device!r}")
    prepared = prepare(source, kernel, grid, block, args, shared, time_limit)
    size = sum(buffer.host.values.nbytes for buffer in prepared.buffers)
    if profile is None and (check or size > MAX_BYTES_COUNTED_UNASKED):
        profile = bool(check)
    wants_profile = None if profile is None else bool(profile)
    options = {"device": device, "check": bool(check), "profile": wants_profile}
    with _launcher.transaction(time_limit) as connection:
        prepared.upload(connection)
        reply = connection.exchange({"op": "launch", **prepared.request, **options})
        if reply.get("device_lost"):  # CUDA stays unusable until its process ends.
            connection.kill()
        faults = _faults_or_raise(reply, check)
        if not reply["error"]:
            prepared.download(connection)
    warn(reply["warnings"])
    return _result(kernel, reply, faults)


def _faults_or_raise(reply: Message, check: bool) -> list[Fault]:
    faults = ([reply["found"]] if "found" in reply else []) + reply["faults"]
    is_fatal = any(not check or fault["kind"] in FATAL_FAULTS for fault in faults)
    if is_fatal or (reply["error"] and not reply["faults"]):
        raise Error(reply["error"] or faults[0]["message"], faults)
    return _reworded_faults(faults)


def _result(kernel: str, reply: Message, faults: list[Fault]) -> Result:
    profile = Profile(reply["kernels"]) if "kernels" in reply else None
    why = reply.get("why_no_profile", "the launch was not profiled; pass profile=True")
    counts = profile.counts if profile else _NoCounts(why)
    return Result(kernel, reply["device"], reply["seconds"], faults, counts, profile)
