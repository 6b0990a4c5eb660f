"""Requests and their replies, and the arrays that go with them through shared memory."""

import contextlib
import os
import signal
import sys
import threading
import time
import warnings
import weakref
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import Error, KernelWarning
from ._process import Message, Process

CLOSE_SECONDS = 60  # For the program to finish its files, such as a recording.
CLOSE_BUSY_SECONDS = 1  # The same, if an interrupted request has not ended.


class Connection:
    """A program that answers requests, one at a time. It ends when this is closed or collected."""

    def __init__(self, kind: str, arguments: Sequence[str]) -> None:
        self._log: list[str] = []
        self._process = Process(kind, arguments, self._log.append)
        self._finalizer = weakref.finalize(self, _shut_down, self._process, CLOSE_BUSY_SECONDS)
        self._lock = threading.RLock()
        self._last_id = 0
        self._ending = "it was started by another process, before a fork"
        self.is_busy = False  # The last request has not been answered.
        self.has_failed = False  # The program has ended with an error.

    def has_ended(self) -> bool:
        return self._process.has_exited()

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Gives the caller the shared file, and frees that file's memory afterwards."""
        if not self._process.is_open:  # After a fork, the lock may never be released.
            raise self._ended_error()
        with self._lock:
            if not self._process.is_open:
                raise self._ended_error()
            if self.is_busy:
                self.exchange({"op": "status"})
            try:
                yield
            finally:
                if self._process.is_open and not self.is_busy:
                    os.ftruncate(self._process.shared_file, 0)

    def send(self, request: Message) -> None:
        """Sends a request that gets no reply."""
        self._process.send(request)

    def exchange(self, request: Message) -> Message:
        """Sends a request within a transaction, and returns the reply, which may hold an error."""
        self._last_id += 1
        self.is_busy = True
        try:
            self._process.send({**request, "id": self._last_id})
            while (reply := self._process.receive()) and "exit" not in reply:
                if reply["id"] == self._last_id:
                    self.is_busy = False
                    self._print_log()
                    return reply
        except BaseException:
            self._process.send({"op": "status"})  # Any new request ends the steps under way.
            raise
        raise self._conclude(reply) or self._ended_error()

    def write(self, array: NDArray[Any], offset: int) -> None:
        """Copies a contiguous array to the shared file."""
        self._transfer(os.pwritev, array, offset)

    def read(self, array: NDArray[Any], offset: int) -> None:
        """Fills a contiguous array from the shared file."""
        self._transfer(os.preadv, array, offset)

    def _transfer(
        self, move: Callable[[int, list[memoryview], int], int], array: NDArray[Any], offset: int
    ) -> None:
        rest = array.reshape(-1).view(np.uint8).data
        while len(rest) > 0:  # One call moves at most 2 GiB.
            try:
                moved = move(self._process.shared_file, [rest], offset)
            except OSError as error:
                raise Error(f"cannot share {array.nbytes:,} bytes: {error.strerror}") from None
            if moved == 0:
                raise Error("the program has returned less than a whole array")
            rest, offset = rest[moved:], offset + moved

    def wait(self) -> None:
        """Waits for the program to end by itself."""
        while self._process.is_open:
            with self._lock:
                message = self._process.receive(time.monotonic() + 0.1)
                has_ended = (message and "exit" in message) or self.has_ended()
                if has_ended and (error := self._conclude(message)):
                    raise error

    def close(self) -> None:
        """Lets the program finish its files, and ends it. Raises Error if that goes wrong."""
        if not self._process.is_open:
            return
        with self._lock:
            last = _shut_down(self._process, CLOSE_BUSY_SECONDS if self.is_busy else CLOSE_SECONDS)
            if error := self._conclude(last or {"exit": 0}):
                raise error

    def kill(self) -> None:
        self._finalizer.detach()
        self._process.end(at_once=True)

    def _conclude(self, last: Message | None) -> Error | None:
        """Ends the connection after the program's last message, and returns any error in that."""
        self._finalizer.detach()
        status = self._process.end()
        self._ending = "it was closed"
        if (last["exit"] if last else status) == 0:
            self._print_log()
            return None
        self.has_failed = True
        if last and last["error"]:
            self._ending = last["error"]
            self._print_log(self._ending)
            return Error(self._ending, last["faults"])
        how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        self._ending = f"kernelscope ended unexpectedly ({how})\n{''.join(self._log)}".rstrip()
        self._log.clear()
        return Error(self._ending)

    def _ended_error(self) -> Error:
        return Error(f"the run has ended, so open it again: {self._ending}")

    def _print_log(self, raised: str | None = None) -> None:
        """Prints what the program wrote to standard error, apart from an error that is raised."""
        text = "".join(self._log).replace(f"kernelscope: {raised}\n", "")
        self._log.clear()
        if text:
            print(text, end="", file=sys.stderr)


def _shut_down(process: Process, seconds: float) -> Message | None:
    """Ends a program, and returns its last message if that comes in time."""
    message = None
    try:
        if process.is_open:
            process.stop_sending()
            deadline = time.monotonic() + seconds
            while (message := process.receive(deadline)) and "exit" not in message:
                pass
    finally:
        process.end()
    return message


def warn(text: str | None) -> None:
    """Issues a warning for each line, at the line of the user's that called the package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and Path(frame.f_code.co_filename).parent == Path(__file__).parent:
        level, frame = level + 1, frame.f_back
    for line in (text or "").splitlines():
        warnings.warn(line, KernelWarning, stacklevel=level)
