"""Writes Python's values as the program's options and commands spell them."""

import math
import numbers
import os
from typing import Any

import numpy as np

from ._errors import Error

FilePath = str | os.PathLike[str]


def value_text(value: Any) -> str:
    """A bool is a switch, and a tuple is a box or a thread's coordinates."""
    if isinstance(value, bool | np.bool_):
        return "on" if value else "off"
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real):
        return repr(float(value))
    if isinstance(value, tuple | list):
        return ",".join(map(value_text, value))
    if isinstance(value, str | os.PathLike):
        return str(os.fspath(value))
    raise Error(f"a setting must be a number, a string, a path or a tuple, not {value!r}")


def time_limit_option(seconds: float) -> str:
    if not isinstance(seconds, numbers.Real) or not 0 <= seconds < math.inf:
        raise Error(f"time_limit must be a number of seconds, or 0 for none, not {seconds!r}")
    return f"--time-limit={float(seconds)!r}"


def path_text(path: FilePath) -> str:
    if not isinstance(path, str | os.PathLike):
        raise Error(f"expected a name or a path, not {path!r}")
    return os.fspath(path)


def operand(path: FilePath) -> str:
    """Keeps a file whose name begins with a dash from being taken for an option."""
    text = path_text(path)
    return f"./{text}" if text.startswith("-") else text
