"""Finds the program under test, and the devices that it has."""

import functools
import json
import os
import subprocess
from pathlib import Path

import pytest

os.environ.setdefault("KERNELSCOPE", str(Path(__file__).parents[2] / "build/kernelscope"))


@functools.cache
def listed_devices() -> set[str]:
    command = [os.environ["KERNELSCOPE"], "devices", "--json"]
    listing = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return {device["id"] for device in listing["devices"]}


def require(device: str) -> str:
    """As in the C suites, KERNELSCOPE_TEST_REQUIRE turns a skip into a failure."""
    if device not in listed_devices():
        assert device not in os.environ.get("KERNELSCOPE_TEST_REQUIRE", "").split(",")
        pytest.skip(f"there is no device {device}")
    return device


@pytest.fixture(params=["simt", "opencl", "cuda"])
def device(request: pytest.FixtureRequest) -> str:
    """Each device that runs OpenCL C."""
    return require(request.param)


@pytest.fixture(params=["simt", "cuda"])
def cuda_device(request: pytest.FixtureRequest) -> str:
    """Each device that runs CUDA C."""
    return require(request.param)


@pytest.fixture
def pocl() -> str:
    """The device on which a kernel can crash or hang the process, and do no other harm."""
    command = [os.environ["KERNELSCOPE"], "devices", "--json"]
    listing = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    for entry in listing["devices"]:
        if entry["id"].startswith("opencl") and "portable computing" in str(entry).lower():
            return str(entry["id"])
    pytest.skip("there is no PoCL")


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
