#!/usr/bin/env python3
"""Draws the gallery's thumbnails: make.py KERNELSCOPE [NAME...]. It needs ffmpeg."""

import subprocess
import sys
import tempfile
from pathlib import Path

LESSONS = {path.name for path in (Path(__file__).parents[2] / "lessons").iterdir()}
SHOTS = {
    "ising": "ising -n 1500 -s size=400 --at 1500:zoom_1.6",
    "nbody": "nbody -n 520 -s bodies=16384 --at 520:zoom_1.5",
    "histogram": "histogram -n 30",
    "tracker": "tracker -n 110 -s view=repaint",
    "snake": "snake -n 15 --at 15:camera_0.7_0.57_2.2",
    "pi": "pi -n 20 --at 20:zoom_1.6_0.5_0.2",
    "splutter": "splutter -n 20 --at 20:zoom_4",
    "segments": "segments -n 20 --at 20:zoom_1.3",
    "matmul": "matmul -s tile=32 -n 21",
    "knn": "knn -n 300",
    "waifu2x": "waifu2x --at 4:zoom_1.7_0.5_0.35",
    "transpose": "transpose -n 1 --at 1:zoom_1.9_0.5_0.62",
    "reduce": "reduce -n 1 -s side=512 --at 1:zoom_1.9",
    "convolve": "convolve -n 1 -s side=384 --at 1:zoom_1.9",
    "stencil": "stencil -n 200 -s side=192 --at 200:zoom_1.9_0.5_0.6",
    "scan": "scan -n 1 --at 1:zoom_1.25",
    "sort": "sort -n 1 --at 1:zoom_1.25",
    "spmv": "spmv -n 1 -s side=160 --at 1:zoom_1.9",
    "bfs": "bfs -n 1 --at 1:zoom_1.9",
    "showcase": "nbody -p figure-eight -n 900",
    "phase-transitions": "ising -p all-temperatures -n 400",
    "fast-kernel": "matmul -s tile=32 -n 45 --at 45:camera_0.66_0.72_2.3",
    "threads": "matmul -s kernel=plain -n 1 --at 1:trace",
}


def main(program: str, names: list[str]) -> None:
    """Writes NAME.jpg beside this file, for each sim and tour."""
    with tempfile.TemporaryDirectory() as folder:
        for name in names or SHOTS:
            words = [word.replace("_", " ") for word in SHOTS[name].split()]
            picture = f"{folder}/{name}.png"
            how = ["--headless", "--no-panel", "--window", "960x600", "--screenshot", picture]
            subprocess.run([program, *words, *how], check=True)
            target = Path(__file__).parent / f"{name}.jpg"
            shrink = ["-vf", "scale=640:400:flags=area", "-q:v", "5", "-y", str(target)]
            if f"{name}.cu" in LESSONS:  # Leave out the axes.
                shrink[1] = "crop=800:500," + shrink[1]
            subprocess.run(["ffmpeg", "-v", "error", "-i", picture, *shrink], check=True)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
