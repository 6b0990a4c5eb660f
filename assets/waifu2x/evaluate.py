#!/usr/bin/python3
"""Has kernelscope restore the pictures that were left out of training, and prints their PSNR.

evaluate.py KERNELSCOPE [OPTION...]
"""

import io
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pictures
from PIL import Image

NOISE, JPEG_QUALITY = 15, 30
LONGEST_SIDE = 800  # A larger picture is shrunk to this first.


def decibels(picture: Image.Image, truth: Image.Image) -> float:
    errors = np.asarray(picture, dtype=float) - np.asarray(truth, dtype=float)
    return float(10 * np.log10(255**2 / np.mean(errors**2)))


def halved(truth: Image.Image) -> Image.Image:
    return truth.resize((truth.width // 2, truth.height // 2), Image.Resampling.BICUBIC)


def noisy(truth: Image.Image) -> Image.Image:
    greys = np.random.default_rng(1).normal(np.asarray(truth), NOISE)
    return Image.fromarray(greys.round().clip(0, 255).astype(np.uint8))


def compressed(truth: Image.Image) -> Image.Image:
    file = io.BytesIO()
    truth.save(file, "JPEG", quality=JPEG_QUALITY)
    return Image.open(file)


def restored(given: Image.Image, scale: int) -> Image.Image:
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "given.png"), Path(folder, "result.png")
        given.save(source)
        command = [sys.argv[1], "waifu2x", str(source), "--headless", "-o", str(result)]
        subprocess.run([*command, "-s", f"scale={scale}", *sys.argv[2:]], check=True)
        return Image.open(result).convert("L")


def scores(path: Path, spoil: Callable[[Image.Image], Image.Image]) -> tuple[float, float]:
    """Of bicubic, or at the same size of the spoiled picture; and of the network."""
    truth = pictures.luma(path)
    truth.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.LANCZOS)
    truth = truth.crop((0, 0, truth.width // 2 * 2, truth.height // 2 * 2))
    given = spoil(truth)
    usual = given.resize(truth.size, Image.Resampling.BICUBIC)
    return decibels(usual, truth), decibels(restored(given, truth.width // given.width), truth)


def main() -> None:
    for kind, paths in pictures.left_out().items():
        for spoil in (halved, noisy, compressed):
            before, after = np.array([scores(path, spoil) for path in paths]).T
            gains = after - before
            print(
                f"{len(paths)} {kind}, {spoil.__name__}: {before.mean():.2f} dB to "
                f"{after.mean():.2f} dB; gains from {gains.min():.2f} to {gains.max():.2f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
