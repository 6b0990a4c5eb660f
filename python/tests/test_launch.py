"""`launch`: its results, its arguments, and what it says of faulty kernels."""

import array
import json
import os
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import kernelscope as ks

CUDA = """
struct Body { float mass; double energy; int id; };
struct Shift { float by; int from; };

__global__ void scale(const float *x, float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = 2 * x[i];
}
__global__ void bump(float *a, float *b) { a[threadIdx.x] += 1; b[threadIdx.x] *= 2; }
__global__ void peek(float *x, float *y) { y[threadIdx.x] = x[threadIdx.x]; }
__global__ void reverse(int *x) {
    extern __shared__ int tile[];
    tile[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    x[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}
__global__ void weigh(Body *bodies) {
    Body &body = bodies[threadIdx.x];
    body.energy = body.mass * body.id;
}
__global__ void conjugate(float2 *z) { z[threadIdx.x].y *= -1; }
__global__ void values(double *out, unsigned char a, long long b, float c, double d, float3 e,
                       Shift f, bool g) {
    out[0] = a; out[1] = b; out[2] = c; out[3] = d; out[4] = e.z;
    out[5] = f.by + f.from; out[6] = g;
}
__global__ void place(int *out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    out[(blockIdx.z * gridDim.y * blockDim.y + y) * gridDim.x * blockDim.x + x] =
        100 * blockIdx.z + 10 * y + x;
}
__global__ void hello(int n) { printf("thread %d of %d\\n", threadIdx.x, n); }
"""

OPENCL = """
// Unlike a __global__ function, this is OpenCL C.
kernel void scale(global const float *x, global float *y, int n) {
    int i = get_global_id(0);
    if (i < n) y[i] = 2 * x[i];
}
kernel void reverse(global int *x, local int *tile) {
    int i = get_local_id(0);
    tile[i] = x[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[i] = tile[get_local_size(0) - 1 - i];
}
kernel void lengths(global const float3 *v, global float *out) {
    out[get_global_id(0)] = v[get_global_id(0)].z;
}
kernel void fill(global int *x) { x[get_global_id(0)] = 1; }
kernel void hello(int n) { printf("n is %d\\n", n); }
"""

RACE = """__global__ void shift(int *x) {
    __shared__ int tile[64];
    tile[threadIdx.x] = x[threadIdx.x];
    x[threadIdx.x] = tile[63 - threadIdx.x];
}"""


def floats(count: int) -> np.ndarray[Any, np.dtype[np.float32]]:
    return np.arange(count, dtype=np.float32)


def scale(x: Any, y: Any, n: Any, **options: Any) -> ks.Result:
    return ks.launch(CUDA, "scale", 4, 64, (x, y, n), **{"device": "simt", **options})


def test_cuda_c_updates_arrays_in_place(cuda_device: str) -> None:
    x, y = floats(256), np.zeros(256, np.float32)
    result = ks.launch(
        CUDA, "scale", grid=(4,), block=(64,), args=(x, y, np.int32(250)), device=cuda_device,
        check=True,
    )  # fmt: skip
    assert y.tolist() == [2 * i for i in range(250)] + [0] * 6
    assert (result.device, result.faults) == (cuda_device, [])
    assert result.counts["global_load_sectors"] == 32
    assert result.counts["global_store_requests"] == 8


def test_opencl_c_runs_on_every_device(device: str) -> None:
    x, y = floats(256), np.zeros(256, np.float32)
    assert ks.launch(OPENCL, "scale", 4, 64, [x, y, 256], device=device).device == device
    assert np.array_equal(y, 2 * x)


@pytest.mark.parametrize("source", [CUDA, OPENCL], ids=["cuda", "opencl"])
def test_a_device_is_chosen(source: str) -> None:
    y = np.zeros(8, np.float32)
    ks.launch(source, "scale", 1, 8, (floats(8), y, 8))
    assert np.array_equal(y, 2 * floats(8))


def test_counts_are_those_of_the_subcommand_profile() -> None:
    declarations = "//: buffer float x[256]\n//: buffer float y[256]\n//: param n = 256\n"
    Path("same.cu").write_text(CUDA + declarations + "//: step scale over 256 group 64\n")
    command = [os.environ["KERNELSCOPE"], "profile", "same.cu", "--json"]
    (kernel,) = json.loads(subprocess.run(command, capture_output=True).stdout)["kernels"]
    expected = {name: value for name, value in kernel.items() if name not in ("name", "lines")}
    assert scale(floats(256), floats(256), 256).counts == expected


def test_counts_are_made_on_request(device: str) -> None:
    args = (floats(64), floats(64), 64)
    result = ks.launch(OPENCL, "scale", 1, 64, args, device=device, profile=True)
    assert result.counts["global_load_sectors"] == 8
    result = ks.launch(OPENCL, "scale", 1, 64, args, device=device, profile=False)
    with pytest.raises(ks.Error, match="profile=True"):
        result.counts["flops"]


def test_three_dimensions(cuda_device: str) -> None:
    out = np.zeros((2, 6, 8), np.int32)
    ks.launch(CUDA, "place", (2, 3, 2), (4, 2), (out,), device=cuda_device)
    z, y, x = np.indices(out.shape)
    assert np.array_equal(out, 100 * z + 10 * y + x)


def test_dynamic_shared_memory(cuda_device: str) -> None:
    x = np.arange(64, dtype=np.int32)
    ks.launch(CUDA, "reverse", 1, 64, (x,), shared=x.nbytes, device=cuda_device)
    assert x.tolist() == list(range(63, -1, -1))


def test_local_memory(device: str) -> None:
    x = np.arange(64, dtype=np.int32)
    ks.launch(OPENCL, "reverse", 1, 64, (x, ks.Local(x.nbytes)), device=device)
    assert x.tolist() == list(range(63, -1, -1))
    with pytest.raises(ks.Error, match=r"ks\.Local"):
        ks.launch(OPENCL, "reverse", 1, 64, (x, 256), device=device)
    with pytest.raises(ks.Error, match="bytes of shared"):
        ks.launch(OPENCL, "reverse", 1, 64, (x, ks.Local(1 << 30)), device=device)


def test_plain_numbers_take_the_parameters_types(cuda_device: str) -> None:
    out = np.zeros(7)
    args = (out, 255, -(2**40), 3, 0.1, (1, 2, 3.5), (0.5, 2), True)
    ks.launch(CUDA, "values", 1, 1, args, device=cuda_device)
    assert out.tolist() == [255, -(2**40), 3, 0.1, 3.5, 2.5, 1]


def test_a_struct_may_be_a_numpy_scalar() -> None:
    out = np.zeros(7)
    shift = np.array((0.25, 7), [("by", "f4"), ("from", "i4")])[()]
    ks.launch(CUDA, "values", 1, 1, (out, 0, 0, 0, 0, np.zeros(3), shift, False), device="simt")
    assert out[5] == 7.25


@pytest.mark.parametrize("view", [np.s_[::2, ::2], np.s_[::-2, 1:5]])
def test_an_array_with_strides_is_seen_in_c_order(view: Any) -> None:
    x, whole = floats(16).reshape(4, 4).T, np.zeros((8, 8), np.float32)
    expected = whole.copy()
    expected[view] = 2 * x
    scale(x, whole[view], 16)
    assert np.array_equal(whole, expected)


def test_other_byte_order_and_many_dimensions() -> None:
    y = np.zeros((2, 1, 2, 1, 2), ">f4")
    scale(floats(8).astype(">f4"), y, 8)
    assert y.ravel().tolist() == list(range(0, 16, 2))


def test_empty_arrays(device: str) -> None:
    result = ks.launch(OPENCL, "scale", 1, 1, (floats(3), floats(0), 0), device=device, check=True)
    assert result.faults == []


def test_structs(cuda_device: str) -> None:
    fields = [("mass", "f4"), ("energy", "f8"), ("id", "i4")]
    bodies = np.array([(1.5, 0, 2), (2.5, 0, 4)], np.dtype(fields, align=True))
    ks.launch(CUDA, "weigh", 1, 2, (bodies,), device=cuda_device, check=True)
    assert bodies.tolist() == [(1.5, 3, 2), (2.5, 10, 4)]
    with pytest.raises(ks.Error, match=r"structs of 24 bytes.*energy: float64 at 8.*align=True"):
        ks.launch(CUDA, "weigh", 1, 2, (np.zeros(2, fields),), device=cuda_device)


def test_vectors() -> None:
    z = np.array([1 + 2j, 3 - 4j], np.complex64)
    ks.launch(CUDA, "conjugate", 1, 2, (z,), device="simt")
    assert z.tolist() == [1 - 2j, 3 + 4j]
    out = floats(4)
    ks.launch(OPENCL, "lengths", 1, 4, (floats(16).reshape(4, 4), out), device="simt")
    assert out.tolist() == [2, 6, 10, 14]
    with pytest.raises(ks.Error, match="room of 4 numbers"):  # OpenCL pads a float3.
        ks.launch(OPENCL, "lengths", 1, 4, (floats(12).reshape(4, 3), out), device="simt")


def test_a_type_that_cannot_be_checked_gives_a_warning() -> None:
    x = floats(1)
    source = "union U { int i; float f; }; __global__ void set(U *x) { x->f = 3; }"
    with pytest.warns(ks.KernelWarning, match="unchecked"):
        ks.launch(source, "set", 1, 1, (x,), device="simt")
    assert x[0] == 3


def test_the_same_array_twice_is_one_buffer(cuda_device: str) -> None:
    x = floats(4)
    ks.launch(CUDA, "bump", 1, 4, (x, x[:]), device=cuda_device)
    assert x.tolist() == [2, 4, 6, 8]


def test_overlapping_arrays_are_refused() -> None:
    x = floats(8)
    with pytest.raises(ks.Error, match="overlap"):
        scale(x[:5], x[3:], 5)
    scale(x[::2], x[1::2], 4)
    assert x.tolist() == [0, 0, 2, 4, 4, 8, 6, 12]


def test_an_array_that_cannot_be_updated_may_only_be_read() -> None:
    fixed, y = floats(4), np.zeros(4, np.float32)
    fixed.flags.writeable = False
    ks.launch(CUDA, "peek", 1, 4, (fixed, y), device="simt")
    assert y.tolist() == [0, 1, 2, 3]
    with pytest.raises(ks.Error, match=r"wrote to 'b'.*read-only"):
        ks.launch(CUDA, "bump", 1, 4, (y, fixed), device="simt")
    assert y.tolist() == [0, 1, 2, 3]
    scale([4, 3, 2, 1], y, 4)
    assert y.tolist() == [8, 6, 4, 2]
    with pytest.raises(ks.Error, match="copy of this list"):
        scale(y, [0.0] * 4, 4)


class Tensor:
    """Offers nothing but DLPack."""

    def __init__(self, values: np.ndarray[Any, Any]) -> None:
        self.values = values

    def __dlpack__(self, **options: Any) -> Any:
        return self.values.__dlpack__(**options)

    def __dlpack_device__(self) -> Any:
        return self.values.__dlpack_device__()


class OldTensor(Tensor):
    def __dlpack__(self, stream: None = None) -> Any:  # type: ignore[override]
        return self.values.__dlpack__()


@pytest.mark.parametrize("kind", [Tensor, OldTensor])
def test_dlpack(kind: type[Tensor]) -> None:
    y = kind(np.zeros(4, np.float32))
    scale(kind(floats(4)), y, 4)
    assert y.values.tolist() == [0, 2, 4, 6]


def test_bytes_are_unsigned_chars() -> None:
    source = "__global__ void last(const unsigned char *text, int *out) { *out = text[1]; }"
    out = np.zeros(1, np.int32)
    ks.launch(source, "last", 1, 1, (b"ab", out), device="simt")
    assert out[0] == ord("b")


def test_the_buffer_protocol() -> None:
    y = array.array("f", [0] * 4)
    scale(floats(4), y, 4)
    assert y.tolist() == [0, 2, 4, 6]


def test_printf_reaches_sys_stdout(device: str, capsys: pytest.CaptureFixture[str]) -> None:
    ks.launch(OPENCL, "hello", 1, 1, (7,), device=device, check=True)
    assert capsys.readouterr().out == "n is 7\n"


def test_more_output_than_a_pipe_holds(capsys: pytest.CaptureFixture[str]) -> None:
    ks.launch(CUDA, "hello", 100, 100, (100,), device="simt")
    assert capsys.readouterr().out.count(" of 100\n") == 10000


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"args": (np.zeros(4), floats(4), 4)},
            r"'float \*x' takes an array of float32, not of fl",
        ),
        ({"args": (floats(4), floats(4))}, "takes 3 arguments"),
        ({"args": floats(3)}, "tuple"),
        ({"args": (1.0, floats(4), 4)}, "takes an array"),
        ({"args": ([[1], [2, 3]], floats(4), 4)}, "cannot be brought to the host"),
        ({"args": (object(), floats(4), 4)}, "array of numbers"),
        ({"args": ([1e60], floats(4), 1)}, "float32 cannot hold"),
        ({"args": (floats(4), floats(4), 2.5)}, "whole number"),
        ({"args": (floats(4), floats(4), 2**31)}, "to 2,147,483,647"),
        ({"args": (floats(4), floats(4), floats(4))}, "takes a number"),
        ({"kernel": "scal"}, "no kernel 'scal'; it has scale, bump"),
        ({"source": Path("a.cu")}, "pass its text"),
        ({"source": "\0"}, "NUL"),
        ({"grid": 0}, "from 1"),
        ({"grid": 2.5}, "whole number"),
        ({"grid": (1, 1, 1, 1)}, "one, two or three"),
        ({"grid": (1, 70000)}, "65,535 blocks"),
        ({"grid": 2**30, "block": 4}, "threads along x"),
        ({"block": (64, 32)}, "too large"),
        ({"shared": 1 << 20}, "bytes of shared"),
        ({"device": "abacus"}, "abacus"),
        ({"device": "cpu"}, "needs CUDA"),
        ({"time_limit": -1}, "time_limit"),
    ],
)
def test_bad_input_is_refused(change: dict[str, Any], message: str) -> None:
    args = (floats(4), floats(4), 4)
    good = {"source": CUDA, "kernel": "scale", "grid": 1, "block": 4, "args": args}
    with pytest.raises(ks.Error, match=message):
        ks.launch(**{**good, "device": "simt", **change})


def test_a_build_error_names_its_line(device: str) -> None:
    with pytest.raises(ks.Error, match="nowhere") as raised:
        ks.launch("kernel void f() {\n  nowhere = 1;\n}", "f", 1, 1, device=device, check=True)
    assert [(fault["kind"], fault["line"]) for fault in raised.value.faults] == [("build", 2)]


def test_check_finds_a_race_every_time(cuda_device: str) -> None:
    for _ in range(2):
        result = ks.launch(
            RACE, "shift", 1, 64, (np.zeros(64, np.int32),), device=cuda_device, check=True
        )
        (fault,) = result.faults
        assert set(fault) == {"kind", "kernel", "file", "line", "other_line", "message"}
        assert (fault["kind"], fault["kernel"], fault["file"]) == ("race", "shift", "kernel.cu")
        assert {fault["line"], fault["other_line"]} == {3, 4}


def test_a_write_past_the_end_is_never_silent(device: str) -> None:
    x = np.zeros(60, np.int32)
    (fault,) = ks.launch(OPENCL, "fill", 1, 64, (x,), device=device, check=True).faults
    assert (fault["kind"], fault["line"]) == ("out-of-bounds", 16)
    with pytest.raises(ks.Error) as raised:
        ks.launch(OPENCL, "fill", 1, 64, (x,), device=device)
    assert raised.value.faults[0]["kind"] == "out-of-bounds"
    assert not x.any()


def test_sources_may_alternate_and_outnumber_the_cache(pocl: str) -> None:
    """Only the first and the last are built, as the rest fail before that."""
    x = np.zeros(1, np.int32)
    sources = [f"kernel void put(global int *x) {{ x[0] = {n}; }}" for n in range(20)]
    for n in [0, 19, 0, *range(1, 19), 0, 19]:
        if n in (0, 19):
            ks.launch(sources[n], "put", 1, 1, (x,), device=pocl)
            assert x[0] == n
        else:
            with pytest.raises(ks.Error, match="no kernel"):
                ks.launch(sources[n], "other", 1, 1, (x,))


def test_trace_of_a_launch() -> None:
    x, y = floats(256), np.zeros(256, np.float32)
    trace = ks.trace(CUDA, "scale", 4, 64, (x, y, 256), group=2, line=7, thread=5)
    assert (trace.kernel, trace.group, trace.line) == ("scale", [2, 0, 0], 7)
    assert trace.thread and trace.thread["variables"]["i"] == "133"
    assert trace.picture and trace.picture.png.startswith(b"\x89PNG")
    assert not y.any()
    with pytest.raises(ks.Error, match="last group"):
        ks.trace(CUDA, "scale", 4, 64, (x, y, 256), group=9)
