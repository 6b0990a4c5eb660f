"""Measures the cost of a call, for the table in docs/python.md."""

import functools
import statistics
import tempfile
import time
from collections.abc import Callable

import numpy as np

import kernelscope as ks

SOURCE = """kernel void scale(global const float *x, global float *y, int n) {
    int i = get_global_id(0);
    if (i < n) y[i] = 2 * x[i];
}"""
DECLARATIONS = """
//: buffer float x[256]
//: buffer float y[67108864]
//: param n = 256
//: step scale over 256
"""


def report(name: str, call: Callable[[], object], repeats: int) -> None:
    call()  # The first call builds the kernel.
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - start)
    median, worst = 1e3 * statistics.median(seconds), 1e3 * max(seconds)
    print(f"{name:36}median {median:7.2f} ms, worst {worst:7.2f} ms")


def main() -> None:
    small, other = np.ones(256, np.float32), np.ones(256, np.float32)
    large = np.ones(64 << 20, np.float32)
    for device in ("simt", "opencl"):
        for name, output, check, repeats in (
            ("a launch of 256 threads", other, False, 200),
            ("the same with check", other, True, 200),
            ("256 MiB there and back", large, False, 5),
        ):
            args = (small, output, 256)
            call = functools.partial(
                ks.launch, SOURCE, "scale", 4, 64, args, device=device, check=check
            )
            report(f"{device}: {name}", call, repeats)
    report("open and close ising", lambda: ks.open("ising", device="cpu", size=256).close(), 5)
    with ks.open("ising", device="cpu", size=256) as sim:
        report("a step of ising, 256 x 256", sim.step, 200)
    with tempfile.NamedTemporaryFile("w", suffix=".cl") as sketch:
        sketch.write(SOURCE + DECLARATIONS)
        sketch.flush()
        with ks.open(sketch.name, device="opencl") as sim:
            report("read a buffer of 256 MiB", lambda: sim["y"], 5)


if __name__ == "__main__":
    main()
