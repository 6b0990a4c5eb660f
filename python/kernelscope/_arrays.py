"""Brings the user's arrays to the host, and describes them as Kernelscope's buffers."""

import math
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import Error
from ._process import Message

MAX_RANK = 4

# The numbers within one element: each one's offset in bytes, and its type, such as "<f4".
Numbers = tuple[tuple[int, str], ...]


@dataclass(frozen=True)
class HostArray:
    """An array of the user's, as NumPy sees it."""

    values: NDArray[Any]
    why_fixed: str | None  # Why writing to `values` would not update the user's object, or None.


def to_host(value: Any, name: str) -> HostArray:
    """Takes anything that NumPy or DLPack can bring to the host. It copies only if it must."""
    if isinstance(value, np.ma.MaskedArray):
        raise Error(f"{name} is a masked array, and a kernel has no mask; pass its .filled()")
    first = _convert(value, name)
    if first.dtype.hasobject or first.dtype.kind in "UMmT":
        raise Error(f"{name} must be an array of numbers, and NumPy makes it {first.dtype}")
    if not first.flags.writeable:
        return HostArray(first, "it is read-only")
    is_view = isinstance(value, np.ndarray) or np.may_share_memory(first, _convert(value, name))
    return HostArray(
        first, None if is_view else f"NumPy can only make a copy of this {type(value).__name__}"
    )


def _convert(value: Any, name: str) -> NDArray[Any]:
    if isinstance(value, bytes):  # NumPy would take it for one string.
        return np.frombuffer(value, np.uint8)
    has_dlpack = hasattr(value, "__dlpack__")
    try:
        if not has_dlpack or hasattr(value, "__array__"):
            try:
                return np.asarray(value)
            except (TypeError, RuntimeError):  # An array on a GPU refuses this.
                if not has_dlpack:
                    raise
        return _from_dlpack(value)
    except (TypeError, ValueError, RuntimeError, BufferError) as error:
        raise Error(f"{name} cannot be brought to the host as an array: {error}") from None


def _from_dlpack(value: Any) -> NDArray[Any]:
    cpu = 1  # DLPack's number for that kind of device.
    if value.__dlpack_device__()[0] != cpu and np.lib.NumpyVersion(np.__version__) >= "2.1.0":
        return np.from_dlpack(value, device="cpu")
    array = np.from_dlpack(value)
    if array.flags.writeable:
        return array
    # The first version of DLPack has no flag for read-only memory, and refuses to export any. NumPy
    # still marks all that it gets that way as read-only.
    try:
        value.__dlpack__()
    except BufferError:
        return array
    interface = {**array.__array_interface__, "data": (array.ctypes.data, False)}
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=array))


def contiguous(array: NDArray[Any]) -> NDArray[Any]:
    """Returns the array in C's order and the machine's byte order, as it is if it has both."""
    return np.asarray(array, dtype=array.dtype.newbyteorder("="), order="C")


def numbers_of(dtype: np.dtype[Any], offset: int = 0) -> Numbers:
    """Spells out structs, their arrays and complex numbers. A bool is a byte, as in C."""
    if dtype.fields is not None:
        fields = (dtype.fields[name] for name in dtype.names or ())
        return tuple(n for field in fields for n in numbers_of(field[0], offset + field[1]))
    if dtype.subdtype or dtype.kind in "cS":
        parts = {"c": f"f{dtype.itemsize // 2}", "S": "i1"}
        part = dtype.subdtype[0] if dtype.subdtype else np.dtype(parts[dtype.kind])
        starts = range(offset, offset + dtype.itemsize, part.itemsize)
        return tuple(n for start in starts for n in numbers_of(part, start))
    return ((offset, "|u1" if dtype.kind == "b" else dtype.newbyteorder("=").str),)


def uniform_type(numbers: Numbers, size: int) -> str | None:
    """Returns the type of all the numbers, or None if they differ or have padding among them."""
    types = {type_name for _, type_name in numbers}
    if len(types) != 1:
        return None
    (only,) = types
    return only if len(numbers) * np.dtype(only).itemsize == size else None


def describe(array: NDArray[Any], name: str, offset: int) -> Message:
    """Describes a contiguous array for a request, as app/cli/serve_arrays.h has that."""
    element = uniform_type(numbers_of(array.dtype), array.itemsize)
    is_raw = element is None or element[1] not in "iuf" or element in ("<f2", "<f16")
    if element is None or is_raw:
        element = np.dtype(f"u{math.gcd(array.itemsize, 4)}").str
    lanes = array.itemsize // np.dtype(element).itemsize
    shape = [*array.shape, lanes] if lanes > 1 else list(array.shape or (1,))
    if len(shape) > MAX_RANK:
        shape = [math.prod(shape[: 1 - MAX_RANK]), *shape[1 - MAX_RANK :]]
    return {"name": name, "type": element, "shape": shape, "offset": offset, "raw": is_raw}


def struct_dtype(layout: Message) -> np.dtype[Any]:
    """Returns the structured type for a layout of the program's."""
    names, formats, offsets = (list(column) for column in zip(*layout["numbers"], strict=True))
    return np.dtype(
        {"names": names, "formats": formats, "offsets": offsets, "itemsize": layout["size"]}
    )
