"""Matches the arguments of a launch with the kernel's parameters, and refuses what does not fit."""

import base64
import math
import numbers
import operator
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from ._arrays import HostArray, Numbers, contiguous, numbers_of, to_host, uniform_type
from ._connection import warn
from ._errors import Error
from ._process import Message

HALF_TYPES = ("half", "__half", "half2", "__half2")


@dataclass(frozen=True)
class Local:
    """The argument for a pointer to OpenCL's local memory: how many bytes each group gets."""

    nbytes: SupportsIndex


@dataclass(frozen=True)
class Parameter:
    """One of a kernel's parameters, with the fields of the reply to "describe"."""

    name: str
    type: str
    pointer: bool
    const: bool
    local: bool
    image: bool
    layout: Message | None  # Of the value, or of a pointer's element. None if it is not known.

    def __str__(self) -> str:
        return f"'{self.type} {'*' * self.pointer}{self.name}'"

    @cached_property
    def numbers(self) -> Numbers:
        listed = self.layout["numbers"] if self.layout else ()
        return tuple((offset, type_name) for _, type_name, offset in listed)

    @cached_property
    def element(self) -> str | None:
        """The type of all its numbers, if they have one type and no padding."""
        if self.type in HALF_TYPES:
            return "<f2"
        return uniform_type(self.numbers, self.layout["size"]) if self.layout else None


@dataclass
class Buffer:
    """An array that a launch takes, for one parameter or for several."""

    name: str
    host: HostArray
    is_written: bool  # Some pointer to it is not const.


@dataclass
class Arguments:
    buffers: list[Buffer] = field(default_factory=list)
    values: list[int | str] = field(default_factory=list)  # A buffer's index, or bytes in Base64.


def whole_number(value: Any, what: str, low: int, high: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise Error(f"{what} must be a whole number, not {value!r}") from None
    if not low <= number <= high:
        raise Error(f"{what} must be from {low:,} to {high:,}, not {number:,}")
    return number


def bind(kernel: str, parameters: Sequence[Parameter], args: Sequence[Any]) -> Arguments:
    if not isinstance(args, tuple | list):
        raise Error("args must be a tuple or a list; write one argument as args=(x,)")
    if len(args) != len(parameters):
        listed = ", ".join(map(str, parameters)) or "none"
        raise Error(
            f"kernel {kernel} takes {len(parameters)} arguments ({listed}), and got {len(args)}"
        )
    bound = Arguments()
    for parameter, value in zip(parameters, args, strict=True):
        if parameter.image:
            raise Error(f"{parameter} is an image, which only a sketch can give; use a pointer")
        if parameter.pointer and not parameter.local:
            bound.values.append(_add_buffer(bound.buffers, parameter, value))
        else:
            packed = _pack_local(parameter, value) if parameter.local else _pack(parameter, value)
            bound.values.append(base64.b64encode(packed).decode())
    return bound


# Arrays.


def _add_buffer(buffers: list[Buffer], parameter: Parameter, value: Any) -> int:
    """Returns the index of the value's buffer. An array that is passed twice is one buffer."""
    if value is None or isinstance(value, numbers.Number | np.generic | Local | str):
        raise Error(f"{parameter} takes an array, not {value!r}")
    host = to_host(value, str(parameter))
    if isinstance(value, list | tuple) and parameter.element and host.values.dtype.kind in "biuf":
        host = HostArray(_cast(host.values, parameter.element, parameter), host.why_fixed)
    _check_elements(parameter, host.values)
    for index, buffer in enumerate(buffers):
        if _is_same_array(buffer.host.values, host.values):
            buffer.is_written |= not parameter.const
            buffer.host = buffer.host if host.why_fixed else host
            _check_no_overlap(buffer, buffers)
            return index
    buffers.append(Buffer(parameter.name, host, not parameter.const))
    _check_no_overlap(buffers[-1], buffers)
    return len(buffers) - 1


def _is_same_array(a: NDArray[Any], b: NDArray[Any]) -> bool:
    if a.dtype != b.dtype or a.size != b.size or a.ctypes.data != b.ctypes.data:
        return False
    both_contiguous = a.flags.c_contiguous and b.flags.c_contiguous
    return both_contiguous or (a.shape, a.strides) == (b.shape, b.strides)


def _check_no_overlap(buffer: Buffer, buffers: list[Buffer]) -> None:
    for other in buffers:
        may_matter = other is not buffer and (other.is_written or buffer.is_written)
        if may_matter and np.shares_memory(other.host.values, buffer.host.values):
            raise Error(
                f"the arrays for '{other.name}' and '{buffer.name}' overlap, and the kernel may "
                "write to them; pass the same array for both, or a copy for one"
            )


def _check_elements(parameter: Parameter, array: NDArray[Any]) -> None:
    given = numbers_of(array.dtype)
    if not parameter.layout and not parameter.element and parameter.type != "void":
        warn(f"the layout of {parameter} is not known, so its array of {array.dtype} is unchecked")
    elif parameter.element and uniform_type(given, array.itemsize) == parameter.element:
        _check_whole_vectors(parameter, array, len(given))
    elif parameter.element and len(parameter.numbers) <= 1:
        wanted = np.dtype(parameter.element)
        raise Error(
            f"{parameter} takes an array of {wanted}, not of {array.dtype}; make it with "
            f"dtype=np.{wanted}, or convert it with .astype(np.{wanted})"
        )
    elif parameter.layout and not _has_layout(parameter, array.dtype):
        raise Error(
            f"{parameter} takes an array of {_layout_text(parameter)}, not of {array.dtype}"
        )


def _check_whole_vectors(parameter: Parameter, array: NDArray[Any], per_element: int) -> None:
    lanes = max(len(parameter.numbers), 1)
    shape = (*array.shape, per_element) if per_element > 1 else array.shape
    tails = [math.prod(shape[axis:]) for axis in range(len(shape))] or [1]
    has_whole_rows = tails[-1] % lanes == 0 or lanes in tails or tails[-1] == 1
    if not has_whole_rows or tails[0] % lanes != 0:
        raise Error(
            f"each element of {parameter} takes the room of {lanes} numbers, and the array has "
            f"{tails[-1]} in its last dimension or its struct"
        )


def _has_layout(parameter: Parameter, dtype: np.dtype[Any]) -> bool:
    """A field may be missing, as the fourth number of an OpenCL float3 is only padding."""
    assert parameter.layout
    return dtype.itemsize == parameter.layout["size"] and set(numbers_of(dtype)) <= set(
        parameter.numbers
    )


def _layout_text(parameter: Parameter) -> str:
    assert parameter.layout
    if parameter.element:
        return f"{np.dtype(parameter.element)}, {len(parameter.numbers)} for each element"
    fields = (f"{name}: {np.dtype(t)} at {at}" for name, t, at in parameter.layout["numbers"])
    return (
        f"structs of {parameter.layout['size']} bytes ({', '.join(fields)}; "
        "np.dtype(..., align=True) pads fields as C does)"
    )


# Values.


def _pack_local(parameter: Parameter, value: Any) -> bytes:
    if not isinstance(value, Local):
        raise Error(f"{parameter} points to local memory, so give its size as ks.Local(nbytes)")
    return np.uint32(whole_number(value.nbytes, f"the size of {parameter}", 1, 2**31)).tobytes()


def _pack(parameter: Parameter, value: Any) -> bytes:
    """Returns the bytes of a number, a vector or a struct."""
    if parameter.element == "<f2" and parameter.type.endswith("half"):
        return _pack_number(value, "<f2", parameter)
    if isinstance(value, np.generic | np.ndarray) and value.size == 1:
        one = contiguous(np.asarray(value))
        if not parameter.layout or (one.dtype.names and _has_layout(parameter, one.dtype)):
            return one.tobytes()
    if not parameter.layout:
        raise Error(f"the layout of {parameter} is not known, so give it as a NumPy scalar")
    is_sequence = isinstance(value, tuple | list) or (isinstance(value, np.ndarray) and value.ndim)
    parts = list(value) if is_sequence and len(parameter.numbers) > 1 else [value]
    count = 3 if parameter.type.endswith("3") and len(parts) == 3 else len(parameter.numbers)
    if len(parts) != count or count > len(parameter.numbers):
        raise Error(f"{parameter} takes a tuple of {len(parameter.numbers)} numbers, not {value!r}")
    packed = bytearray(parameter.layout["size"])
    for part, (offset, type_name) in zip(parts, parameter.numbers, strict=False):
        number = _pack_number(part, type_name, parameter)
        packed[offset : offset + len(number)] = number
    return bytes(packed)


def _pack_number(value: Any, type_name: str, parameter: Parameter) -> bytes:
    value = value[()] if isinstance(value, np.ndarray) and value.ndim == 0 else value
    if not isinstance(value, numbers.Real | np.bool_):
        raise Error(f"{parameter} takes a number, not a value of type {type(value).__name__}")
    dtype = np.dtype(type_name)
    if dtype.kind == "f":
        return _cast(np.asarray(float(value)), type_name, parameter).tobytes()
    limits = np.iinfo(dtype)
    high = 1 if parameter.type == "bool" else limits.max
    value = bool(value) if isinstance(value, np.bool_) else value
    return np.array(whole_number(value, str(parameter), limits.min, high), dtype).tobytes()


def _cast(values: NDArray[Any], type_name: str, parameter: Parameter) -> NDArray[Any]:
    """Converts plain numbers. A float may be rounded, and nothing else may change."""
    with np.errstate(over="ignore", invalid="ignore"):
        cast = values.astype(type_name)
    is_float = cast.dtype.kind == "f"
    if not np.all(np.isfinite(cast) == np.isfinite(values) if is_float else cast == values):
        raise Error(f"{parameter} was given a number that {cast.dtype} cannot hold")
    return cast
