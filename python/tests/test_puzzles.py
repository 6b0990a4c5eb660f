"""The puzzles' solutions are what students are graded against, so NumPy checks them in turn."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import kernelscope as ks

PUZZLES = Path(__file__).parents[2] / "puzzles"

# For each puzzle: its answer, its inputs, and the one from the others.
ANSWERS: dict[str, tuple[str, str, Callable[..., Any]]] = {
    "01_add_one": ("out", "in", lambda a: a + 1),
    "02_guard": ("out", "a b", np.add),
    "03_blocks": ("out", "in", np.square),
    "04_grid_stride": ("y", "x y", lambda x, y: 2 * x + y),
    "05_matrix": ("out", "in", np.fliplr),
    "06_broadcast": ("out", "a b", np.outer),
    "07_coalesce": ("out", "in", lambda a: 2 * a),
    "08_reverse": ("data", "data", np.flip),
    "09_shared": ("out", "in", lambda a: np.convolve(a, [1, 1, 1])[:-2]),
    "10_halo": ("out", "in mask", lambda a, mask: np.correlate(a, mask, "same")),
    "11_histogram": ("counts", "in", lambda a: np.bincount(a, minlength=10)),
    "12_block_sum": ("sums", "in", lambda a: np.add.reduceat(a, [0, 128])),
    "13_warp_max": ("largest", "in", lambda a: a.max(axis=1)),
    "14_dot": ("total", "a b", np.dot),
    "15_transpose": ("out", "in", np.transpose),
    "16_product": ("c", "a b", np.matmul),
    "17_tiled_product": ("c", "a b", np.matmul),
    "18_scan": ("out", "in", np.cumsum),
}


@pytest.mark.parametrize("path", sorted(PUZZLES.glob("*.cu")), ids=lambda path: path.stem)
def test_a_solution_agrees_with_numpy(path: Path, cuda_device: str) -> None:
    answer, inputs, compute = ANSWERS[path.stem]
    with ks.open(str(path), device=cuda_device) as sim:
        wanted = compute(*(sim[name] for name in inputs.split()))
        sim.step()
        assert np.any(wanted)
        np.testing.assert_array_equal(sim[answer], wanted)
