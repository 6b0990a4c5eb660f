"""`show`: an array as a picture, in a window or in a notebook."""

import os
from types import TracebackType
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from . import _notebook
from ._arrays import contiguous, describe, to_host
from ._connection import Connection, warn
from ._errors import Error
from ._options import FilePath
from ._reports import Picture
from ._sim import Sim

INLINE_SIZE = "800x500"

# A window on the screen stays open even if the caller keeps no reference to it.
_on_screen: set["Window"] = set()


def _drawable(array: Any) -> NDArray[Any]:
    values = to_host(array, "the array").values
    if values.dtype.kind not in "biuf":
        raise Error(
            f"an array of {values.dtype} has no one number for each cell; show one field, or abs()"
        )
    if values.size == 0:
        raise Error("the array is empty, so there is nothing to show")
    if values.dtype.kind == "f" and values.itemsize not in (4, 8):
        return values.astype(np.float64, order="C")
    return contiguous(values)


class Window:
    """Shows one array. Use `show` to make one."""

    def __init__(self, array: Any, title: str, rgb: bool | None, inline: bool | None) -> None:
        self._title, self._rgb = str(title), rgb
        has_display = bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
        if inline and not _notebook.is_in_notebook():
            raise Error("inline=True needs a notebook")
        self._is_inline = _notebook.is_in_notebook() if inline is None else inline
        self._is_on_screen = has_display and not self._is_inline
        self._start(_drawable(array))
        self._handle = _notebook.display(self.picture()) if self._is_inline else None
        if self._is_on_screen:
            _on_screen.difference_update([window for window in _on_screen if window.closed])
            _on_screen.add(self)
        elif not self._is_inline:
            warn("there is no display, so the array shows only in the window's screenshot()")

    def _describe(self, values: NDArray[Any]) -> dict[str, Any]:
        is_image = values.ndim == 3 and values.shape[2] in (3, 4)
        if self._rgb and not is_image:
            raise Error(f"rgb=True needs a shape of (height, width, 3 or 4), not {values.shape}")
        has_colour_type = values.dtype == np.uint8 or values.dtype.kind == "f"
        in_colour = is_image and has_colour_type if self._rgb is None else bool(self._rgb)
        return {**describe(values, self._title, 0), "colour": in_colour}

    def _start(self, values: NDArray[Any]) -> None:
        described = self._describe(values)
        where = [] if self._is_on_screen else ["--headless", f"--window={INLINE_SIZE}"]
        connection = Connection("arrays", ["--device=cpu", "--no-panel", *where])
        connection.write(values, 0)
        connection.send({"title": self._title, "arrays": [described]})
        self._sim, self._connection, self._described = Sim(connection), connection, described

    @property
    def closed(self) -> bool:
        """Whether `close` or the user has closed the window."""
        return self._sim.closed

    def update(self, array: Any) -> None:
        """Shows another array. It does nothing once the window has been closed.

        An array of another shape or type takes longer, as the window opens again.
        """
        values = _drawable(array)
        try:
            if self._describe(values) == self._described:
                with self._connection.transaction():
                    self._connection.write(values, 0)
                    self._sim._exchange({"op": "update"})
            elif not self.closed:
                self._sim.close()
                self._start(values)
        except Error:
            if not self.closed or self._connection.has_failed:
                raise
        if self._handle and not self.closed:
            self._handle.update(self.picture())

    def command(self, text: str) -> str:
        """As `Sim.command`."""
        return self._sim.command(text)

    def picture(self) -> Picture:
        return self._sim.picture()

    def screenshot(self, path: FilePath) -> None:
        self._sim.screenshot(path)

    def wait(self) -> None:
        """Waits until the user closes the window. It returns at once if none is on the screen."""
        if self._is_on_screen:
            self._connection.wait()

    def close(self) -> None:
        _on_screen.discard(self)
        self._sim.close()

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
        return f"<Window {self._title!r}{', closed' if self.closed else ''}>"

    def _ipython_display_(self) -> None:
        """A cell that ends with `show` has its picture already, and needs no text below that."""


def show(
    array: Any, *, title: str = "array", rgb: bool | None = None, inline: bool | None = None
) -> Window:
    """Shows an array as a heat map, and returns at once. A short list shows as bars.

    An array of (height, width, 3 or 4) bytes, or floats from 0 to 1, is a colour image, unless
    `rgb` is False. In a notebook the picture is inline, unless `inline` is False.
    """
    return Window(array, title, rgb, inline)
