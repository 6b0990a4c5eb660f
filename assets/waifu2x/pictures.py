#!/usr/bin/python3
"""Cuts the training pictures into squares of luma, and names the pictures that are left out.

pictures.py SQUARES.npz [SAMPLE.png]
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageOps

Greys = NDArray[np.uint8]

SIDE = 128
WALLPAPERS = Path("/usr/share/backgrounds")
CLIP_ART = Path("/usr/share/openclipart/png")
PHOTOGRAPHS = Path("/usr/lib/python3/dist-packages/skimage/data")

# The wallpapers that are under CC BY or CC0.
AUTHORS = (
    "Aitzol_Berasategi",
    "freespace",
    "Clements_Engelhardt",
    "Abhishek_Mudgal",
    "Jakkub_Mede",
)
DRAWN_SQUARES, GENERATED_SQUARES = 2400, 500
LARGEST_DRAWING = 2000

LEFT_OUT_FOLDER = "animals"
SAMPLE, SAMPLE_SIZE = "animals/mammals/big_cats/tiger_graig_ryan_smith_-_01.png", (240, 192)
LEFT_OUT_DRAWINGS = 20
LEFT_OUT_PHOTOGRAPHS = (
    "astronaut.png brick.png camera.png chelsea.png coffee.png coins.png grass.png gravel.png "
    "ihc.png motorcycle_left.png rocket.jpg text.png"
)


def luma(path: Path, ground: int = 255) -> Image.Image:
    picture = Image.open(path).convert("RGBA")
    paper = Image.new("RGBA", picture.size, (ground, ground, ground, 255))
    return Image.alpha_composite(paper, picture).convert("L")


def drawings(left_out: bool) -> list[Path]:
    """Some drawings are in several folders, so they are told apart by their names."""
    Image.MAX_IMAGE_PIXELS = None
    withheld = {path.name for path in (CLIP_ART / LEFT_OUT_FOLDER).rglob("*.png")}
    named = {path.name: path for path in sorted(CLIP_ART.rglob("*.png"))}
    paths = [path for name, path in named.items() if (name in withheld) == left_out]
    sizes = {path: Image.open(path).size for path in paths}
    return [p for p in paths if min(sizes[p]) >= 2 * SIDE and max(sizes[p]) <= LARGEST_DRAWING]


def left_out() -> dict[str, list[Path]]:
    animals = drawings(left_out=True)
    return {
        "photographs": [PHOTOGRAPHS / name for name in LEFT_OUT_PHOTOGRAPHS.split()],
        "drawings": animals[:: len(animals) // LEFT_OUT_DRAWINGS][:LEFT_OUT_DRAWINGS],
    }


def squares(picture: Image.Image, shrink: float) -> list[Greys]:
    """The squares that are not nearly flat."""
    size = (round(picture.width / shrink), round(picture.height / shrink))
    greys = np.asarray(picture.resize(size, Image.Resampling.LANCZOS))
    found = [
        greys[y : y + SIDE, x : x + SIDE]
        for y in range(0, size[1] - SIDE + 1, SIDE)
        for x in range(0, size[0] - SIDE + 1, SIDE)
    ]
    return [square for square in found if np.diff(square.astype(int)).std() > 3]


def photographed() -> Iterator[Greys]:
    """They are shrunk, which sharpens them and hides the traces of JPEG."""
    for path in sorted(WALLPAPERS.glob("*.jpg")):
        if path.stem.endswith(AUTHORS):
            picture = luma(path)
            for shrink in (1.5, 2, 3, 4.5):
                yield from squares(picture, shrink)


def drawn(random: np.random.Generator) -> Iterator[Greys]:
    paths = drawings(left_out=False)
    for index in random.permutation(len(paths))[:DRAWN_SQUARES]:
        ground = int(random.choice([255, random.integers(256)]))
        found = squares(luma(paths[index], ground), float(random.choice([1, 1.4, 2])))
        if found:
            yield found[random.integers(len(found))]


def fallen_leaves(random: np.random.Generator) -> Greys:
    """Shapes of all sizes that cover each other have much the statistics of a photograph."""
    fine = 4 * SIDE
    picture = Image.new("L", (fine, fine), 128)
    pen = ImageDraw.Draw(picture)
    smallest = random.uniform(3, 20)
    middle, contrast = random.uniform(60, 200), random.uniform(15, 70)
    for _ in range(int(fine**2 / smallest**2 / 6)):
        radius = min(smallest / np.sqrt(random.uniform(1e-9, 1)), fine / 3)
        x, y = random.uniform(0, fine, 2)
        grey = int(np.clip(random.normal(middle, contrast), 0, 255))
        corners = list(((x, y) + radius * random.normal(size=(3, 2))).flat)
        shape = random.uniform()
        if shape < 0.5:
            pen.ellipse((x - radius, y - radius, x + radius, y + radius), fill=grey)
        elif shape < 0.8:
            pen.polygon(corners, fill=grey)
        else:
            pen.line(corners, fill=grey, width=int(random.integers(3, 12)))
    return np.asarray(picture.resize((SIDE, SIDE), Image.Resampling.LANCZOS))


def sample() -> Image.Image:
    """A drawing that is left out of training, on a ground that deepens downwards."""
    tiger = Image.open(CLIP_ART / SAMPLE).convert("RGBA")
    height = round(1.03 * tiger.height)
    width = height * SAMPLE_SIZE[0] // SAMPLE_SIZE[1]
    ground = ImageOps.colorize(Image.linear_gradient("L"), "#186c74", "#0a2442")
    picture = ground.resize((width, height))
    picture.paste(tiger, ((width - tiger.width) // 2, (height - tiger.height) // 2), tiger)
    return picture.resize(SAMPLE_SIZE, Image.Resampling.BICUBIC)


def main() -> None:
    random = np.random.default_rng(1)
    sources = {
        "photographed": np.stack(list(photographed())),
        "drawn": np.stack(list(drawn(random))),
        "generated": np.stack([fallen_leaves(random) for _ in range(GENERATED_SQUARES)]),
    }
    np.savez_compressed(sys.argv[1], **sources)
    for path in sys.argv[2:]:
        sample().save(path, optimize=True)
    print({name: len(found) for name, found in sources.items()})


if __name__ == "__main__":
    main()
