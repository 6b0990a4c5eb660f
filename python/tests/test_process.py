"""The other process: crashes, hangs, interrupts, and how long it lives."""

import contextlib
import gc
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import kernelscope as ks

KERNELS = """
kernel void put(global int *x, long at) { x[at] = 7; }
kernel void spin(global volatile int *x) { while (x[0] == 0) {} }
"""
FAR = 1 << 44


def put(device: str) -> int:
    x = np.zeros(1, np.int32)
    ks.launch(KERNELS, "put", 1, 1, (x, 0), device=device)
    return int(x[0])


def descendants(pid: int) -> set[int]:
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    children = {int(word) for path in lists for word in path.read_text().split()}
    return children.union(*map(descendants, children))


def is_running(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def eventually(condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


@contextlib.contextmanager
def interrupted() -> Iterator[None]:
    timer = threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        yield
    signal.signal(signal.SIGINT, before)


def test_a_crash_is_an_exception(pocl: str) -> None:
    with pytest.raises(ks.Error, match=r"^kernel put.*crashed") as raised:
        ks.launch(KERNELS, "put", 1, 1, (np.zeros(1, np.int32), FAR), device=pocl)
    assert [(f["kind"], f["kernel"]) for f in raised.value.faults] == [("crash", "put")]
    assert put(pocl) == 7


def test_a_wild_write_after_a_good_launch(cuda_device: str) -> None:
    """Only a kernel's first launch on a GPU is tried on simt, so this one reaches the GPU."""
    if cuda_device == "cuda" and not os.environ.get("KERNELSCOPE_TEST_GPU_FAULTS"):
        pytest.skip("KERNELSCOPE_TEST_GPU_FAULTS is not set")
    assert put(cuda_device) == 7
    with pytest.raises(ks.Error, match="put"):
        ks.launch(KERNELS, "put", 1, 1, (np.zeros(1, np.int32), FAR), device=cuda_device)
    assert put(cuda_device) == 7


@pytest.mark.parametrize("on_simt", [False, True])
def test_a_hang_is_an_exception(pocl: str, on_simt: bool) -> None:
    device = "simt" if on_simt else pocl
    with pytest.raises(ks.Error, match="time_limit") as raised:
        ks.launch(KERNELS, "spin", 1, 1, (np.zeros(1, np.int32),), device=device, time_limit=0.3)
    assert raised.value.faults[0]["kind"] == "hang"
    assert put(device) == 7


def test_a_sketch_that_crashes(pocl: str) -> None:
    Path("wild.cl").write_text(
        "//: buffer int x[1]\n//: step put\n"
        "kernel void put(global int *x, int step) { x[(long)step << 44] = 1; }"
    )
    with ks.open("wild.cl", device=pocl) as sim:
        with pytest.raises(ks.Error, match=r"step 2.*put.*crashed"):
            sim.step(5)
        with pytest.raises(ks.Error, match="open it again"):
            sim.step()


def test_launches_share_one_process_and_leave_nothing_behind() -> None:
    put("simt")
    before = (descendants(os.getpid()), len(list(Path("/proc/self/fd").iterdir())))
    assert [put("simt") for _ in range(20)] == [7] * 20
    with ks.open("pi", device="cpu"):
        pass
    ks.open("pi", device="cpu")
    gc.collect()
    assert (descendants(os.getpid()), len(list(Path("/proc/self/fd").iterdir()))) == before


def test_an_interrupted_launch(pocl: str) -> None:
    with interrupted():
        ks.launch(KERNELS, "spin", 1, 1, (np.zeros(1, np.int32),), device=pocl)
    assert put(pocl) == 7


def test_an_interrupted_step_keeps_the_sim() -> None:
    with ks.open("ising", device="cpu", size=64) as sim:
        with interrupted():
            sim.step(10**15)
        steps = sim.steps
        sim.step(2)
        assert 0 < steps == sim.steps - 2


def test_it_outlives_the_thread_that_started_it() -> None:
    with ThreadPoolExecutor(1) as pool:
        sim = pool.submit(ks.open, "ising", device="cpu", size=64).result()
    with sim:
        sim.step(3)
        assert sim.steps == 3


def test_threads_get_their_own_results() -> None:
    def run(at: int) -> int:
        x = np.zeros(16, np.int32)
        ks.launch(KERNELS, "put", 1, 1, (x, at), device="simt")
        return int(x.argmax())

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, range(16))) == list(range(16))


ORPHANING = """
import os, sys, time, numpy as np, kernelscope as ks
sim = ks.open("ising", device="cpu", size=64)
x = np.zeros(1, np.int32)
ks.launch({kernels!r}, "put", 1, 1, (x, 0), device={device!r})
if os.fork() == 0:
    ks.launch({kernels!r}, "put", 1, 1, (x, 0), device={device!r})
    print(os.getpid(), flush=True)
    sys.stdin.read()
    sys.exit()
ks.launch({kernels!r}, "spin", 1, 1, (0 * x,), device={device!r})
"""


def test_it_ends_when_python_is_killed(pocl: str) -> None:
    """A kernel is hanging, and a forked child of Python's lives on with a process of its own."""
    command = [sys.executable, "-c", ORPHANING.format(kernels=KERNELS, device=pocl)]
    environment = {**os.environ, "PYTHONPATH": str(Path(ks.__file__).parents[1])}
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
    ) as python:
        assert python.stdout
        forked = int(python.stdout.readline())
        of_fork = descendants(forked)
        of_python = descendants(python.pid) - of_fork - {forked}
        assert len(of_python) >= 3 and of_fork
        python.kill()
        assert eventually(lambda: not any(map(is_running, of_python)))
        assert all(map(is_running, of_fork))
    assert eventually(lambda: not any(map(is_running, of_fork)))


def test_a_missing_program(monkeypatch: pytest.MonkeyPatch) -> None:
    program = Path(os.environ["KERNELSCOPE"])
    monkeypatch.setenv("KERNELSCOPE", "nowhere/kernelscope")
    with pytest.raises(ks.Error, match="KERNELSCOPE is 'nowhere/kernelscope'"):
        ks.open("pi")
    monkeypatch.delenv("KERNELSCOPE")
    monkeypatch.setenv("PATH", str(Path.cwd()))
    with pytest.raises(ks.Error, match="not on the path"):
        ks.open("pi")
    Path("kernelscope").symlink_to(program)
    with ks.open("pi", device="cpu") as sim:
        assert sim.name == "pi"
