"""`show`, without a display and in a real window."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from typing import Any

import numpy as np
import pytest

import kernelscope as ks


def show_offscreen(array: Any, **options: Any) -> ks.Window:
    with pytest.warns(ks.KernelWarning, match="no display"):
        return ks.show(array, **options)


def centre_of(window: ks.Window) -> list[int]:
    """Returns the colour in the middle of the window."""
    decode = ["ffmpeg", "-i", "-", "-vf", "crop=2:2", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    return list(subprocess.run(decode, input=window.picture().png, capture_output=True).stdout[:3])


def image_of(*colour: int) -> np.ndarray[Any, Any]:
    return np.full((40, 60, 3), colour, np.uint8)


@pytest.fixture
def display(monkeypatch: pytest.MonkeyPatch) -> Iterator[None]:
    if not shutil.which("Xvfb"):
        pytest.skip("there is no Xvfb")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x720x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        assert server.stdout
        monkeypatch.setenv("DISPLAY", f":{int(server.stdout.readline())}")
        yield
        server.terminate()


def test_update_replaces_the_picture(monkeypatch: pytest.MonkeyPatch) -> None:
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")  # So that there is no compiler.
        patch.setenv("OCL_ICD_VENDORS", os.devnull)
        window = show_offscreen(image_of(255, 0, 0))
    with window:
        assert centre_of(window) == [255, 0, 0]
        window.update(image_of(0, 0, 255))
        assert centre_of(window) == [0, 0, 255]
        window.update(image_of(0, 1, 0).astype(np.float32)[::2])
        assert centre_of(window) == [0, 255, 0]
    window.update(image_of(0, 0, 0))
    assert window.closed


@pytest.mark.parametrize(
    ("shape", "dtype"), [((30,), "f2"), ((50, 70), "?"), ((3, 8, 9), ">i8"), ((2,) * 5, "f8")]
)
def test_any_numbers_can_be_shown(shape: tuple[int, ...], dtype: str) -> None:
    random = np.random.default_rng(1)
    with show_offscreen(random.integers(0, 3, shape).astype(dtype)) as window:
        first = window.picture()
        window.update(random.integers(0, 3, shape).astype(dtype))
        assert window.picture() != first


@pytest.mark.parametrize(
    ("array", "options", "message"),
    [
        (np.zeros(0), {}, "empty"),
        (np.zeros(3, complex), {}, "complex128"),
        ("text", {}, "numbers"),
        (np.zeros((4, 4)), {"rgb": True}, "shape"),
        (np.zeros(3), {"inline": True}, "notebook"),
    ],
)
def test_what_cannot_be_shown(array: Any, options: dict[str, Any], message: str) -> None:
    with pytest.raises(ks.Error, match=message):
        ks.show(array, **options)


@pytest.mark.usefixtures("display")
def test_a_window_that_the_user_closes() -> None:
    with ks.show(image_of(255, 0, 0), title="colours") as window:
        window.update(image_of(0, 255, 0))
        assert centre_of(window) == [0, 255, 0]
        find = ["xdotool", "search", "--sync", "--name", "Kernelscope: colours"]
        subprocess.run([*find, "windowfocus", "--sync"], check=True, timeout=30)
        subprocess.run(["xdotool", "key", "ctrl+q"], check=True)
        window.wait()
        window.update(image_of(0, 0, 255))
        assert window.closed
