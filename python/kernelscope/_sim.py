"""`open`, and the running sim that it returns."""

import math
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import TracebackType
from typing import Any, Self, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from . import _html
from ._arguments import whole_number
from ._arrays import struct_dtype
from ._connection import Connection, warn
from ._errors import Error
from ._options import FilePath, operand, path_text, time_limit_option, value_text
from ._process import Message
from ._reports import Picture, Profile, Trace

# A buffer comes in pieces that reuse the same shared memory, as fresh memory is slow to get.
PIECE_BYTES = 2 << 20


class Sim:
    """A sim in a process of its own. It takes steps only when it is told to."""

    def __init__(self, connection: Connection) -> None:
        """Use `open`."""
        self._connection = connection
        self._state: Message = {}
        try:
            self._request({"op": "status"})
        except BaseException:
            connection.kill()
            raise

    def _request(self, request: Message) -> Message:
        with self._connection.transaction():
            return self._exchange(request)

    def _exchange(self, request: Message) -> Message:
        self._is_state_stale = True
        reply = self._connection.exchange(request)
        self._state, self._is_state_stale = reply["state"], False
        warn(reply["warnings"])
        if reply["error"]:
            raise Error(reply["error"], reply["faults"])
        return reply

    def _current(self, name: str) -> Any:
        if self._is_state_stale and not self.closed:
            self._request({"op": "status"})
        return self._state[name]

    @property
    def name(self) -> str:
        return str(self._current("sim"))

    @property
    def device(self) -> str:
        return str(self._current("device"))

    @property
    def steps(self) -> int:
        """How many steps are done."""
        return int(self._current("step"))

    @property
    def finished(self) -> bool:
        """Whether the sim has come to its end, so that `step` does nothing."""
        return bool(self._current("finished"))

    @property
    def params(self) -> dict[str, Any]:
        return dict(self._current("params"))

    @property
    def observables(self) -> dict[str, float]:
        """The numbers that the sim reports after each step. One that has no value is NaN."""
        values = self._current("observables")
        return {name: math.nan if value is None else value for name, value in values.items()}

    @property
    def buffers(self) -> list[str]:
        """The names that `sim[name]` takes."""
        return list(self._current("buffers"))

    @property
    def is_tracing(self) -> bool:
        """Whether a command or a fault has opened the trace view."""
        return bool(self._current("tracing"))

    @property
    def closed(self) -> bool:
        return self._connection.has_ended()

    def step(self, count: SupportsIndex = 1) -> None:
        """Takes steps, or fewer if the sim finishes. KeyboardInterrupt stops it between two."""
        self._request({"op": "step", "steps": whole_number(count, "the count", 0, 2**62)})

    def set(self, /, **params: Any) -> None:
        """Changes parameters. Some, such as a size, start the sim again."""
        if params:
            self.command("set " + " ".join(f"{k}={value_text(v)}" for k, v in params.items()))

    def command(self, text: str) -> str:
        """Carries out any of `kernelscope list commands`, and returns what that says, if anything.

        A relative path starts from the folder that was current when the sim was opened.
        """
        if not isinstance(text, str):
            raise Error(f"a command is a string, such as 'device cpu', and not {text!r}")
        notice = self._request({"op": "command", "text": text})["notice"]
        if text.strip().lower() == "quit":
            self.close()
        return str(notice or "")

    def __contains__(self, name: object) -> bool:
        return name in self.buffers

    def __getitem__(self, name: str) -> NDArray[Any]:
        """Returns a copy of a buffer. Each bit of a packed buffer becomes a byte."""
        if not isinstance(name, str):
            raise Error(f"a sim is indexed by a buffer's name, one of {self.buffers}, not {name!r}")
        request = {"op": "read", "buffer": name, "size": PIECE_BYTES}
        with self._connection.transaction():
            buffer = self._exchange(request)["buffer"]
            array: NDArray[Any] = np.empty(buffer["shape"], buffer["type"])
            as_bytes = array.reshape(-1).view(np.uint8)
            for offset in range(0, array.nbytes, PIECE_BYTES):
                if offset > 0:
                    self._exchange({**request, "offset": offset})
                self._connection.read(as_bytes[offset : offset + PIECE_BYTES], 0)
        if buffer["bits_in_row"] is not None:
            return np.unpackbits(array, axis=-1, count=buffer["bits_in_row"], bitorder="little")
        return array.view(struct_dtype(buffer["layout"]))[..., 0] if buffer["layout"] else array

    def screenshot(self, path: FilePath) -> None:
        """Saves what the window would show, as a PNG file. It needs no display."""
        self.command(f"screenshot {Path(path_text(path)).absolute()}")

    def picture(self) -> Picture:
        """Returns what the window would show."""
        with tempfile.TemporaryDirectory(prefix="kernelscope-") as folder:
            path = Path(folder, "picture.png")
            self.screenshot(path)
            return Picture(path.read_bytes())

    def profile(self) -> Profile:
        """Takes one step, and returns the counts of its launches."""
        return Profile(self._request({"op": "step", "steps": 1, "profile": True})["kernels"])

    def trace(self, kernel: str | None = None, **settings: Any) -> Trace:
        """Traces one group of a launch, and changes nothing in the run.

        The settings are those of the command `trace`, such as group=(1, 0), thread=5 or line=12.
        If commands or a fault have opened the trace view, this goes on from where that stands.
        """
        words = [kernel or "", *(f"{k}={value_text(v)}" for k, v in settings.items())]
        was_open = self.is_tracing
        try:
            if kernel or settings or not was_open:
                self.command(f"trace {' '.join(words)}")
            fields = self._request({"op": "trace"})["trace"]
            return Trace(**fields, picture=self._picture_if_possible())
        finally:
            if not was_open and not self.closed:
                self.command("trace off")

    def _picture_if_possible(self) -> Picture | None:
        try:
            return self.picture()
        except Error as error:
            warn(str(error))
            return None

    def close(self) -> None:
        """Ends the process, after it has finished any files. The observables can still be read."""
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.close()

    def __repr__(self) -> str:
        closed = ", closed" if self.closed else ""
        return f"<Sim {self.name} on {self.device}, at step {self.steps:,}{closed}>"

    def _repr_html_(self) -> str:
        heading = f"{self.name} on {self.device}, at step {self.steps:,}"
        picture = None if self.closed else self._picture_if_possible()
        values = [item for item in self.observables.items() if not math.isnan(item[1])]
        return (
            (_html.image(picture.png, heading) if picture else "")
            + _html.paragraph(heading)
            + (_html.table(("observable", "value"), values) if values else "")
        )


def open(
    target: FilePath,
    input: FilePath | None = None,
    /,
    *,
    device: str | None = None,
    preset: str | None = None,
    seed: int | None = None,
    check: bool = False,
    defines: Mapping[str, Any] | None = None,
    time_limit: float | None = None,
    options: Sequence[str] = (),
    **params: Any,
) -> Sim:
    """Opens anything that `kernelscope TARGET [INPUT]` does, such as a sim's name or a sketch.

    The named arguments are the command line's options of those names, and `options` are any others,
    such as ["--compare", "cpu"]. All further arguments set the sim's parameters.
    """
    if isinstance(options, str):
        raise Error("options must be a list of words, such as ['--compare', 'cpu']")
    words = [operand(word) for word in (target, input) if word is not None]
    named = {"device": device, "preset": preset, "seed": seed}
    words += [f"--{name}={value_text(value)}" for name, value in named.items() if value is not None]
    words += [f"--set={name}={value_text(value)}" for name, value in params.items()]
    words += [
        f"--define={name}={value_text(int(value) if isinstance(value, bool) else value)}"
        for name, value in (defines or {}).items()
    ]
    words += ["--check"] if check else []
    words += [] if time_limit is None else [time_limit_option(time_limit)]
    return Sim(Connection("target", ["--headless", *words, *map(value_text, options)]))
