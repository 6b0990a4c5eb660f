"""Starts the program `kernelscope`, carries messages to and from it, and ends it."""

import codecs
import contextlib
import json
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import time
import weakref
from collections.abc import Callable, Sequence
from typing import Any

from ._errors import Error

Message = dict[str, Any]

CHUNK_BYTES = 1 << 16
KILL_AFTER_SECONDS = 2  # The program exits within half a second of losing its socket.


def find_program() -> str:
    named = os.environ.get("KERNELSCOPE")
    found = shutil.which(named or "kernelscope")
    if found:
        return found
    if named:
        raise Error(f"KERNELSCOPE is {named!r}, and that is not a program")
    raise Error(
        "the program 'kernelscope' is not on the path; install it, or set KERNELSCOPE to its file"
    )


class Process:
    """One running program. What it writes to its standard output goes to `sys.stdout`.

    Its standard error goes to `on_log`. app/cli/serve.h describes the other end.
    """

    def __init__(self, kind: str, arguments: Sequence[str], on_log: Callable[[str], object]):
        program = find_program()
        self._socket, theirs = socket.socketpair()
        self._socket.settimeout(None)
        theirs.settimeout(None)
        self.shared_file = os.memfd_create("kernelscope")
        descriptors = (theirs.fileno(), self.shared_file)
        # PoCL gets its buffers from malloc, and huge pages make a large one much quicker to fill.
        tuning = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"} if kind == "launches" else {}
        try:
            # A session of its own keeps Ctrl-C from it, so that only Python gets that.
            self._child = subprocess.Popen(
                [program, "--serve={},{},{}".format(kind, *descriptors), *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env={**tuning, **os.environ},
                pass_fds=descriptors,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            self._socket.close()
            os.close(self.shared_file)
            raise Error(f"cannot start {program}: {error}") from None
        finally:
            theirs.close()
        assert self._child.stdout and self._child.stderr
        self._pipes = (self._child.stdout, self._child.stderr)
        decoder = codecs.getincrementaldecoder("utf-8")
        self._outputs = {
            self._child.stdout.fileno(): (decoder("replace"), _print),
            self._child.stderr.fileno(): (decoder("replace"), on_log),
        }
        self._received = bytearray()
        self._has_hung_up = False
        self.is_open = True
        _open_processes.add(self)

    def has_exited(self) -> bool:
        return not self.is_open or self._child.poll() is not None

    def send(self, message: Message) -> None:
        """Sends one line. The newline before it ends any line that an interrupt has cut short."""
        try:
            line = json.dumps(message, ensure_ascii=False).encode()
        except UnicodeEncodeError:
            raise Error("a source, a name or a command must be valid Unicode") from None
        if b"\\u0000" in line.replace(b"\\\\", b""):
            raise Error("a source, a name or a command may not hold a NUL character")
        with contextlib.suppress(ConnectionError):  # receive() then finds out why.
            self._socket.sendall(b"\n" + line + b"\n", socket.MSG_NOSIGNAL)

    def stop_sending(self) -> None:
        """Asks the program to finish its files and exit."""
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)

    def receive(self, deadline: float | None = None) -> Message | None:
        """Waits for a message. Returns None if the program has ended, or at the deadline."""
        while True:
            line, newline, rest = self._received.partition(b"\n")
            if newline:
                self._received = rest
                with contextlib.suppress(ValueError):  # The line is empty, or was cut short.
                    message: Message = json.loads(line)
                    self._drain_output()
                    return message
            elif self._has_hung_up or (deadline is not None and time.monotonic() > deadline):
                self._drain_output()
                return None
            else:
                self._wait_for_input(None if deadline is None else deadline - time.monotonic())

    def _wait_for_input(self, seconds: float | None) -> None:
        for descriptor in _readable([self._socket.fileno(), *self._outputs], seconds):
            if descriptor in self._outputs:
                self._forward(descriptor)
                continue
            try:
                chunk = self._socket.recv(CHUNK_BYTES)
            except ConnectionError:
                chunk = b""
            self._received += chunk
            self._has_hung_up = not chunk

    def _drain_output(self) -> None:
        while ready := _readable(list(self._outputs), 0):
            for descriptor in ready:
                self._forward(descriptor)

    def _forward(self, descriptor: int) -> None:
        decoder, write = self._outputs[descriptor]
        chunk = os.read(descriptor, CHUNK_BYTES)
        if not chunk:
            del self._outputs[descriptor]
        if text := decoder.decode(chunk, final=not chunk):
            write(text)

    def end(self, *, at_once: bool = False) -> int:
        """Ends the program if it still runs, and returns its status as `subprocess` gives that."""
        self._close_descriptors()
        if at_once and self._child.poll() is None:
            os.killpg(self._child.pid, signal.SIGINT)  # It can still remove its temporary files.
        with contextlib.suppress(subprocess.TimeoutExpired):
            return self._child.wait(KILL_AFTER_SECONDS)
        os.killpg(self._child.pid, signal.SIGKILL)
        return self._child.wait()

    def _close_descriptors(self) -> None:
        if self.is_open:
            self.is_open = False
            self._socket.close()
            os.close(self.shared_file)
            for pipe in self._pipes:
                pipe.close()

    def disown(self) -> None:
        """For a forked child. Its copy of the socket would keep the program from ending."""
        self._close_descriptors()
        self._child.returncode = 0


def _print(text: str) -> None:
    print(text, end="", file=sys.stdout)


def _readable(descriptors: list[int], seconds: float | None) -> list[int]:
    poll = select.poll()
    for descriptor in descriptors:
        poll.register(descriptor, select.POLLIN)
    return [ready for ready, _ in poll.poll(None if seconds is None else 1000 * max(seconds, 0))]


_open_processes: weakref.WeakSet[Process] = weakref.WeakSet()


def _disown_all() -> None:
    for process in list(_open_processes):
        process.disown()


os.register_at_fork(after_in_child=_disown_all)
