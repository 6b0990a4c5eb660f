"""`open`: a sim gives what the command line does, and survives its own errors."""

import json
import math
import os
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import kernelscope as ks

COUNTER = """
//: buffer int cells[64]
//: param amount = 1
//: param reach = 0
//: step count
__global__ void count(int *cells, int amount, int reach) {
    cells[threadIdx.x + reach] += amount * FACTOR;
}
"""

PROGRAM = """
#include <cstdio>
__global__ void add(int *x, int amount) { x[threadIdx.x] += amount; }
int main() {
    int *x, first;
    cudaMalloc(&x, 16);
    cudaMemset(x, 0, 16);
    add<<<1, 4>>>(x, 3);
    add<<<1, 4>>>(x, 4);
    cudaMemcpy(&first, x, 4, cudaMemcpyDeviceToHost);
    printf("%d\\n", first);
}
"""


def run_program(*words: str) -> Any:
    command = [os.environ["KERNELSCOPE"], *words, "--headless", "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def open_counter(**options: Any) -> ks.Sim:
    Path("counter.cu").write_text(COUNTER)
    return ks.open(Path("counter.cu"), defines={"FACTOR": 10}, **{"device": "simt", **options})


def open_ising(**options: Any) -> ks.Sim:
    return ks.open("ising", device="cpu", size=64, **options)


def test_results_are_those_of_the_command_line() -> None:
    expected = run_program(
        *["ising", "-d", "cpu", "-s", "size=64", "-s", "temperature=2", "--seed", "5", "-n", "300"],
        *["--at", "100:set field=0.1", "--dump", "spins=spins.npy"],
    )
    with open_ising(temperature=2.0, seed=5) as sim:
        assert sim.steps == 0
        sim.step(100)
        sim.set(field=np.float64(0.1))
        for count in (1, 0, 2, 197):
            sim.step(count)
        assert np.array_equal(sim["spins"], np.load("spins.npy"))
        assert "spins" in sim
    observed = {name: None if math.isnan(v) else v for name, v in sim.observables.items()}
    assert (sim.steps, observed, sim.params) == (300, expected["observables"], expected["params"])


def test_the_state_survives_a_change_of_device(device: str) -> None:
    with open_ising() as sim, open_ising() as other:
        sim.step(3)
        assert device in sim.command(f"device {device}")
        sim.step(20)
        other.step(23)
        assert sim.device == device
        assert np.array_equal(sim["spins"], other["spins"])


def test_a_sketch(cuda_device: str) -> None:
    with open_counter(amount=2, device=cuda_device) as sim:
        sim.step(50)
        assert sim["cells"].tolist() == [1000] * 64
        assert sim["cells"].dtype == np.int32


def test_a_buffer_of_several_mebibytes(device: str) -> None:
    Path("large.cl").write_text(
        "//: buffer int x[700000]\n//: step number\n"
        "kernel void number(global int *x) { x[get_global_id(0)] = get_global_id(0); }"
    )
    with ks.open("large.cl", device=device) as sim:
        sim.step()
        assert np.array_equal(sim["x"], np.arange(700000))


def test_a_buffer_of_structs_has_fields() -> None:
    Path("bodies.cu").write_text(
        "struct Body { float mass; int id; };\n//: buffer Body bodies[3]\n//: step name\n"
        "__global__ void name(Body *bodies) { bodies[threadIdx.x] = {0.5f, (int)threadIdx.x}; }"
    )
    with ks.open("bodies.cu", device="simt") as sim:
        sim.step()
        assert sim["bodies"].tolist() == [(0.5, 0), (0.5, 1), (0.5, 2)]
        assert sim["bodies"].dtype.names == ("mass", "id")


def test_checkpoints_scenes_and_tours() -> None:
    with open_ising(temperature=1.5) as sim:
        sim.step(7)
        sim.command("save state.npz")
        sim.command("save scene.ini")
        with ks.open("state.npz") as resumed, ks.open("scene.ini") as scene:
            assert resumed.steps == 7
            assert np.array_equal(resumed["spins"], sim["spins"])
            assert (scene.steps, scene.params["temperature"]) == (0, 1.5)
        sim.command("sim pi")
        assert sim.name == "pi"
    with ks.open("threads") as tour:
        tour.command("stop next")
        assert tour.is_tracing


def test_a_program_and_its_recording(capsys: pytest.CaptureFixture[str]) -> None:
    Path("twice.cu").write_text(PROGRAM)
    capture = [os.environ["KERNELSCOPE"], "capture", "recorded", "-d", "simt", "--", "twice.cu"]
    subprocess.run(capture, capture_output=True, check=True)
    for target in ("twice.cu", "recorded"):
        with ks.open(target, device="simt") as sim:
            sim.step()
            assert sim["x"].tolist() == [3] * 4
            sim.step(10)
            assert (sim.steps, sim.finished, sim["x"].tolist()) == (2, True, [7] * 4)
            sim.command("back")
            assert (sim.steps, sim["x"].tolist()) == (1, [3] * 4)
            assert sim.trace().kernel == "add"
    assert capsys.readouterr().out == "7\n"


def test_the_windows_commands_need_no_display() -> None:
    with open_ising() as sim:
        sim.step(5)
        sim.command("panel off")
        sim.screenshot("a b.png")
        assert Path("a b.png").read_bytes().startswith(b"\x89PNG")
        plain = sim.picture()
        sim.command("inspect spins")
        assert sim.picture() != plain
        sim.command("inspect off")
        assert sim.picture() == plain
        sim.command("panel on")
        sim.command("export plots.svg")
        assert "<svg" in Path("plots.svg").read_text()
        assert sim.steps == 5


def test_a_recording_follows_the_steps() -> None:
    with open_ising(speed=1, options=["--window", "320x240"]) as sim:
        sim.command("record film.mp4")
        sim.step(10)
        assert sim.command("screenshot") == "Saved ising-1.png"
        sim.step(10)
    probe = "ffprobe -count_frames -show_entries stream=nb_read_frames -of csv=p=0 film.mp4"
    frames = int(subprocess.run(probe.split(), capture_output=True).stdout)
    assert 9 <= frames <= 12  # A frame covers two steps.


def test_commands_that_pause() -> None:
    with open_counter(options=["--rewind", "16"]) as sim:
        sim.command("step")
        sim.command("pause")
        assert sim.steps == 1
        sim.command("launch")
        sim.step(3)
        sim.command("rewind 2")
        assert (sim.steps, sim["cells"][0]) == (3, 30)
        sim.command("quit")
        assert sim.closed


def test_trace_profile_and_writer() -> None:
    with open_counter() as sim:
        trace = sim.trace("count", thread=33)
        assert (trace.kernel, trace.line, trace.warp, sim.steps) == ("count", 7, 1, 0)
        assert not sim.is_tracing
        assert sim.profile().counts["global_store_sectors"] == 8
        sim.step(20)
        assert "Thread 5" in sim.command("writer cells[5]")
        assert sim.trace().thread["number"] == 5  # type: ignore[index]


def test_a_sim_that_finishes_stops_stepping() -> None:
    with ks.open("knn", device="cpu") as sim:
        sim.step(1000)
        assert sim.finished and sim.steps < 1000
        sim.command("restart")
        assert (sim.steps, sim.finished) == (0, False)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("dance", "dance"),
        ("", "command"),
        ("set temperature=hot", "hot"),
        ("device opencl:99", "opencl:99"),
        ("inspect nothing", "nothing"),
        ("trace no_such_kernel", "no_such_kernel"),
        ("screenshot missing/a.png", "missing"),
        ("save missing/a.npz", "missing"),
        ("rewind", "--rewind"),
    ],
)
def test_a_failed_command_raises_and_the_sim_goes_on(
    command: str, message: str, capsys: pytest.CaptureFixture[str]
) -> None:
    with open_ising() as sim:
        with pytest.raises(ks.Error, match=message):
            sim.command(command)
        sim.step(2)
        assert sim.steps == 2
    assert capsys.readouterr().err == ""


def test_bad_calls() -> None:
    with open_ising() as sim:
        with pytest.raises(ks.Error, match=r"spinz.*spins"):
            sim["spinz"]
        with pytest.raises(ks.Error, match="from 0"):
            sim.step(-1)
        with pytest.raises(ks.Error, match="None"):
            sim.set(field=None)
    with pytest.raises(ks.Error, match="closed"):
        sim.step()


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("icing", {}, "icing.*ising"),
        ("missing.cl", {}, "no file 'missing.cl'"),
        ("ising", {"temprature": 2}, "temprature"),
        ("ising", {"device": "abacus"}, "abacus"),
        ("ising", {"options": ["--bogus"]}, "--bogus"),
    ],
)
def test_what_cannot_be_opened(target: str, options: dict[str, Any], message: str) -> None:
    with pytest.raises(ks.Error, match=message):
        ks.open(target, **options)


def test_a_sketch_that_does_not_build() -> None:
    Path("counter.cu").write_text(COUNTER)
    with pytest.raises(ks.Error, match="FACTOR") as raised:
        ks.open("counter.cu")
    assert [(fault["kind"], fault["line"]) for fault in raised.value.faults] == [("build", 7)]


def test_check_raises_at_a_fault_and_the_sim_goes_on(cuda_device: str) -> None:
    with open_counter(check=True, device=cuda_device) as sim:
        sim.step(2)
        sim.set(reach=1)
        with pytest.raises(ks.Error, match="in step 3") as raised:
            sim.step(100)
        assert [(f["kind"], f["line"]) for f in raised.value.faults] == [("out-of-bounds", 7)]
        sim.set(reach=0)
        sim.step(2)
        assert sim["cells"].tolist() == [40] * 64


def test_a_failed_step_needs_a_restart() -> None:
    with open_counter(reach=100000) as sim:
        with pytest.raises(ks.Error, match="cells"):
            sim.step()
        for call in (sim.step, lambda: sim["cells"]):
            with pytest.raises(ks.Error, match="restart"):
                call()
        sim.command("restart")
        sim.set(reach=0)
        sim.step()
        assert sim["cells"][0] == 10


def test_a_sim_that_blows_up_raises() -> None:
    Path("bodies.csv").write_text("x,y,z,vx,vy,vz,mass\n0,0,0,0,0,0,1\n0.01,0,0,0,0,0,1\n")
    with ks.open("nbody", "bodies.csv", device="cpu", softening=0, dt=0.001) as sim:
        with pytest.raises(ks.Error, match="blew up"):
            sim.step(1000)
        assert sim.steps < 1000


def test_warnings_are_pythons() -> None:
    with open_ising(options=["--fast-math"]) as sim, pytest.warns(ks.KernelWarning, match="cpu"):
        sim.command("device cpu")
