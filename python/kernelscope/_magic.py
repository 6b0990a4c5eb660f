"""The cell magic `%%kernelscope`, which runs a sketch or a whole CUDA program."""

import argparse
import re
import shlex
import sys
import tempfile
from pathlib import Path
from typing import Any, NoReturn

from . import _notebook, _sim
from ._errors import Error
from ._launch import file_name
from ._process import Process


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Error(f"%%kernelscope: {message}")


def _parse(line: str) -> tuple[argparse.Namespace, list[str], list[str]]:
    """Returns the magic's own options, those that it passes on, and a program's arguments."""
    parser = _Parser(add_help=False, allow_abbrev=False)
    parser.add_argument("-n", "--steps", type=int)
    parser.add_argument("--trace", action="store_true")
    parser.add_argument("--profile", action="store_true")
    parser.add_argument("--as", dest="variable")
    try:
        words = shlex.split(line)
    except ValueError as error:
        parser.error(str(error))
    end = words.index("--") if "--" in words else len(words)
    own, others = parser.parse_known_args(words[:end])
    if own.variable is not None and not own.variable.isidentifier():
        parser.error(f"--as takes the name of a variable, not {own.variable!r}")
    return own, others, words[end:]


def _run_program(path: Path, options: list[str]) -> None:
    def log(text: str) -> None:
        print(text.replace(f"{path.parent}/", ""), end="", file=sys.stderr)

    process = Process("program", [str(path), "--headless", "--include=.", *options], log)
    try:
        last = process.receive()
    except BaseException:
        process.end(at_once=True)
        raise
    status = process.end()
    if status != 0:
        raise Error(f"the program ended with status {status}", last["faults"] if last else ())


def _open_and_show(path: Path, own: argparse.Namespace, options: list[str]) -> None:
    sim = _sim.open(path, options=options)
    try:
        if own.variable:
            _notebook.shell().user_ns[own.variable] = sim
        sim.step((0 if own.trace or own.profile else 1) if own.steps is None else own.steps)
        if own.trace:
            _notebook.display(sim.trace())
        if own.profile:
            _notebook.display(sim.profile())
        if not own.trace and not own.profile:
            _notebook.display(sim)
    except Error:
        if not sim.closed and sim.is_tracing:  # A fault has opened the trace at its statement.
            _notebook.display(sim.trace())
        raise
    finally:
        if not own.variable:
            sim.close()


def kernelscope(line: str, cell: str) -> None:
    """Runs the cell as a sketch if it has `//:` lines, and as a CUDA program if it has a main().

        %%kernelscope [OPTION...] [-- ARG...]

    The options are the command line's, such as --check, --device and --set. With one of
    the following, a program is opened as a sketch is, and each of its launches is a step.

        -n N        take N steps first; by default 1, or 0 before a trace or a profile
        --trace     show the trace of the next step
        --profile   take one more step, and show its counts
        --as NAME   keep the sim open, in the variable NAME
    """
    own, options, arguments = _parse(line)
    is_sketch = re.search(r"^\s*//:", cell, re.MULTILINE) or not re.search(r"\bmain\s*\(", cell)
    if is_sketch and arguments:
        raise Error("%%kernelscope: the words after -- are for a program, which has a main()")
    is_opened = is_sketch or own.steps is not None or own.trace or own.profile or own.variable
    with tempfile.TemporaryDirectory(prefix="kernelscope-") as folder:
        path = Path(folder, "cell").with_suffix(
            Path(file_name(cell)).suffix if is_sketch else ".cu"
        )
        path.write_text("\n" + cell, encoding="utf-8")  # The magic's own line is line 1.
        try:
            if is_opened:
                included = [] if is_sketch else ["--include=."]
                _open_and_show(path, own, included + options + arguments)
            else:
                _run_program(path, options + arguments)
        except Error as error:
            for fault in error.faults:
                fault["message"] = fault["message"].replace(f"{folder}/", "")
                fault["file"] = fault["file"] and fault["file"].removeprefix(f"{folder}/")
            raise Error(str(error).replace(f"{folder}/", ""), error.faults) from None


def load_ipython_extension(ipython: Any) -> None:
    """`%load_ext kernelscope` calls this. Importing the package does the same."""
    ipython.register_magic_function(kernelscope, "cell")


def register_if_in_ipython() -> None:
    if shell := _notebook.shell():
        load_ipython_extension(shell)
