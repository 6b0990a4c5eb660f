#!/usr/bin/python3
"""Makes sample.mp4, a ball bouncing over four photographs, and sample_path.csv, the ball's path.

Lengths are in pixels, with pixel (0, 0) covering 0..1 and y pointing down. Time is in frames.
"""

import math
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.ndimage import gaussian_filter

Floats = NDArray[np.float64]
Colour = tuple[float, float, float]

WIDTH, HEIGHT = 1280, 720
FRAME_RATE = 30
SCENE_FRAMES = 72
RATE_FACTOR = 22.4  # The quality asked of x264: lower is finer, and larger.
MOST_BYTES = 950_000

GAMMA = 2.2
LUMA = np.array([0.2126, 0.7152, 0.0722])
PLATE_WIDTH = 1920  # Photographs are graded at this width, and the camera crops from the result.
VIGNETTE = 0.12

RADIUS = 45.0
RADIUS_DRIFT = 0.2
MARGIN = 14.0  # From the picture's edge to the floor and to the walls.
BOUNCE_HEIGHT = 320.0
BOUNCES = 3
FLOOR_FRAME = 60
LEFT_WALL_FRAME = 96
SPINS = 3

# Hues of 310 and 165 degrees: inside two of a histogram's ten hue bins that no scene fills.
MAGENTA = np.array([1.0, 0.14, 0.857]) ** GAMMA
TURQUOISE = np.array([0.05, 0.98, 0.748]) ** GAMMA
IVORY = np.array([0.98, 0.97, 0.95]) ** GAMMA
SEAM_WIDTH = 0.018  # In radii, as is the cap's.
CAP_RADIUS = 0.17
LIGHT = np.array([-0.42, -0.58, 0.70])  # Towards the lamp; z points at the viewer.
SHADOW_DEPTH = 0.5
SHUTTER = 0.3  # The part of a frame for which the shutter is open.
SHUTTER_SAMPLES = 7


@dataclass(frozen=True)
class View:
    """What the camera sees: its centre and its width, as fractions of the photograph."""

    x: float
    y: float
    width: float


@dataclass(frozen=True)
class Scene:
    """A photograph, its grading, and the camera's move over it."""

    photograph: Path
    start: View
    end: View
    softness: float  # The blur's standard deviation, in pixels of the plate.
    saturation: float
    brightness: float  # Above 1, it raises the middle tones and leaves black and white alone.
    black: Colour = (0.0, 0.0, 0.0)  # What black is lifted to.


@dataclass(frozen=True)
class Ball:
    x: float
    y: float
    radius: float


SKIMAGE = Path("/usr/lib/python3/dist-packages/skimage/data")
SCENES = (
    Scene(
        Path("/usr/share/backgrounds/seeding_by_Clements_Engelhardt.jpg"),
        start=View(0.5, 0.495, 0.98),
        end=View(0.485, 0.475, 0.94),
        softness=0.9,
        saturation=1.2,
        brightness=1.22,
        black=(0.0, 0.05, 0.01),
    ),
    Scene(
        SKIMAGE / "rocket.jpg",
        start=View(0.5, 0.578, 0.99),
        end=View(0.5, 0.59, 0.955),
        softness=1.3,
        saturation=1.4,
        brightness=1.25,
    ),
    Scene(
        SKIMAGE / "coffee.png",
        start=View(0.485, 0.43, 0.965),
        end=View(0.5, 0.445, 0.995),
        softness=1.7,
        saturation=1.03,
        brightness=1.03,
    ),
    Scene(
        SKIMAGE / "hubble_deep_field.jpg",
        start=View(0.49, 0.37, 0.96),
        end=View(0.51, 0.37, 0.93),
        softness=1.3,
        saturation=1.3,
        brightness=0.85,
        black=(0.105, 0.025, 0.255),
    ),
)
FRAMES = SCENE_FRAMES * len(SCENES)


def ball_at(time: float) -> Ball:
    """The path: parabolas from wall to wall and back, repeating after FRAMES."""
    radius = RADIUS * (1 + RADIUS_DRIFT * math.sin(math.tau * time / FRAMES))
    across = 1 - abs(1 - 2 * ((time - LEFT_WALL_FRAME) / FRAMES % 1))
    flight = (time - FLOOR_FRAME) * BOUNCES / FRAMES % 1
    inset = MARGIN + radius
    return Ball(
        x=inset + across * (WIDTH - 2 * inset),
        y=HEIGHT - inset - 4 * BOUNCE_HEIGHT * flight * (1 - flight),
        radius=radius,
    )


def make_plate(scene: Scene) -> Image.Image:
    """The scene's photograph, scaled and graded."""
    with Image.open(scene.photograph) as photograph:
        size = (PLATE_WIDTH, round(PLATE_WIDTH * photograph.height / photograph.width))
        scaled = photograph.convert("RGB").resize(size, Image.Resampling.LANCZOS)
    colour = gaussian_filter(np.asarray(scaled) / 255, (scene.softness, scene.softness, 0))
    colour **= 1 / scene.brightness
    grey = (colour @ LUMA)[..., None]
    colour = np.clip(grey + scene.saturation * (colour - grey), 0, 1)
    colour += np.array(scene.black) * (1 - colour)
    return Image.fromarray(np.rint(255 * colour).astype(np.uint8))


def film_plate(scene: Scene, plate: Image.Image, progress: float) -> Floats:
    """The background when the camera has made `progress`, from 0 to 1, of its move."""
    start, end = scene.start, scene.end
    x = plate.width * (start.x + progress * (end.x - start.x))
    y = plate.height * (start.y + progress * (end.y - start.y))
    half_width = plate.width * (start.width + progress * (end.width - start.width)) / 2
    half_height = half_width * HEIGHT / WIDTH
    box = (x - half_width, y - half_height, x + half_width, y + half_height)
    seen = plate.resize((WIDTH, HEIGHT), Image.Resampling.LANCZOS, box)
    off_centre = np.linspace(-1, 1, WIDTH) ** 2 + np.linspace(-1, 1, HEIGHT)[:, None] ** 2
    return np.asarray(np.asarray(seen) * ((1 - VIGNETTE * (off_centre / 2) ** 2) / 255)[..., None])


def coverage(depth_inside: Floats) -> Floats:
    """How much of a pixel lies in a shape, given how far inside the outline its centre is."""
    return np.clip(depth_inside + 0.5, 0, 1)


def mix(first: Floats, second: Floats, amount: Floats) -> Floats:
    return first + (second - first) * amount[..., None]


def paint(normal: Floats, radius: float, time: float) -> Floats:
    """A beach ball's six panels, spinning about an axis that sways.

    Each panel lies opposite one of the other colour, so the two show equal areas from any side.
    """
    lap = math.tau * time / FRAMES
    pole = np.array([0.6 * math.cos(lap), -0.75, 0.55 + 0.25 * math.sin(lap)])
    pole /= np.linalg.norm(pole)
    east = np.cross(pole, [0.0, 0.0, 1.0])
    east /= np.linalg.norm(east)
    u, v = normal @ east, normal @ np.cross(pole, east)
    from_axis = np.hypot(u, v)
    from_seam = from_axis * np.arcsin(np.sin(3 * (np.arctan2(v, u) + SPINS * lap))) / 3
    panels = mix(MAGENTA, TURQUOISE, coverage(radius * from_seam))
    trim = np.maximum(SEAM_WIDTH - np.abs(from_seam), CAP_RADIUS - from_axis)
    return mix(panels, IVORY, coverage(radius * trim))


def shade(albedo: Floats, normal: Floats) -> Floats:
    """Glossy plastic under white light, which keeps its hue and saturation outside the glint."""
    halfway = LIGHT + np.array([0.0, 0.0, 1.0])
    mirrored = np.clip(normal @ halfway / np.linalg.norm(halfway), 0, 1)
    facing = normal @ LIGHT
    diffuse = 0.10 + 0.90 * np.clip((facing + 0.15) / 1.15, 0, 1) ** 1.5
    rim = 0.45 * (1 - normal[..., 2]) ** 2 * np.clip(0.4 - facing, 0, 1)
    glint = 0.9 * mirrored**160 + 0.10 * mirrored**24
    return np.asarray(albedo * (diffuse + rim)[..., None] + glint[..., None])


def draw_ball(picture: Floats, frame: int) -> None:
    """Draws the ball and its shadow in linear light, exposed evenly about the frame's time."""
    ball = ball_at(frame)
    reach = 2.5 * ball.radius
    left, right = max(int(ball.x - reach), 0), min(int(ball.x + reach), WIDTH)
    top, bottom = max(int(ball.y - reach), 0), min(int(ball.y + reach), HEIGHT)
    x, y = np.meshgrid(np.arange(left, right) + 0.5, np.arange(top, bottom) + 0.5)

    shadow_x, shadow_y = np.array([ball.x, ball.y]) - 0.5 * ball.radius * LIGHT[:2]
    from_shadow = np.hypot(x - shadow_x, y - shadow_y) / ball.radius
    shadow = SHADOW_DEPTH * np.exp(-((from_shadow / 1.15) ** 4))
    behind = picture[top:bottom, left:right] ** GAMMA * (1 - shadow)[..., None]

    exposure = np.zeros_like(behind)
    for time in frame + SHUTTER * np.linspace(-0.5, 0.5, SHUTTER_SAMPLES):
        now = ball_at(time)
        u, v = (x - now.x) / now.radius, (y - now.y) / now.radius
        from_centre = np.hypot(u, v)
        normal = np.dstack([u, v, np.sqrt(np.clip(1 - from_centre**2, 0, 1))])
        normal /= np.maximum(from_centre, 1)[..., None]
        colour = np.clip(shade(paint(normal, now.radius, time), normal), 0, 1)
        exposure += mix(behind, colour, coverage(now.radius * (1 - from_centre)))
    picture[top:bottom, left:right] = (exposure / SHUTTER_SAMPLES) ** (1 / GAMMA)


def render(scene: Scene, plate: Image.Image, frame: int) -> NDArray[np.uint8]:
    picture = film_plate(scene, plate, frame % SCENE_FRAMES / (SCENE_FRAMES - 1))
    draw_ball(picture, frame)
    return np.asarray(np.rint(255 * picture), dtype=np.uint8)


def encoder_command(clip: Path) -> list[str]:
    """One thread and the bit-exact flags make the same bytes on every run."""
    options = f"""
        -loglevel error -y
        -f rawvideo -pixel_format rgb24 -video_size {WIDTH}x{HEIGHT} -framerate {FRAME_RATE} -i -
        -vf scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_inp+bitexact
        -pix_fmt yuv420p -colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv
        -c:v libx264 -preset veryslow -crf {RATE_FACTOR} -threads 1
        -x264-params keyint={SCENE_FRAMES}:scenecut=0:aq-mode=3:qcomp=0.7:psy-rd=0.4:ref=5
        -fflags +bitexact -flags:v +bitexact -movflags +faststart
    """
    return ["ffmpeg", *options.split(), str(clip)]


def write_clip(clip: Path) -> None:
    with subprocess.Popen(encoder_command(clip), stdin=subprocess.PIPE) as encoder:
        assert encoder.stdin is not None
        for index, scene in enumerate(SCENES):
            plate = make_plate(scene)
            for frame in range(index * SCENE_FRAMES, (index + 1) * SCENE_FRAMES):
                encoder.stdin.write(render(scene, plate, frame).tobytes())
    if encoder.returncode != 0:
        raise SystemExit(f"ffmpeg could not write {clip}")
    if (size := clip.stat().st_size) > MOST_BYTES:
        raise SystemExit(f"{clip} has {size} bytes, over {MOST_BYTES}: raise RATE_FACTOR")


def write_path(table: Path) -> None:
    lines = ["frame,x,y,radius\n"]
    for frame in range(FRAMES):
        ball = ball_at(frame)
        lines.append(f"{frame},{ball.x:.2f},{ball.y:.2f},{ball.radius:.2f}\n")
    table.write_text("".join(lines), encoding="ascii")


def main() -> None:
    folder = Path(__file__).resolve().parent
    for scene in SCENES:
        if not scene.photograph.is_file():
            raise SystemExit(f"{scene.photograph} is missing: see {folder / 'README.md'}")
    write_clip(folder / "sample.mp4")
    write_path(folder / "sample_path.csv")


if __name__ == "__main__":
    main()
