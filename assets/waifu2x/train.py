#!/usr/bin/env python3
"""Trains a vgg_7 network with PyTorch, and writes it as a binary model.

train.py SQUARES.npz double|denoise SECONDS MODEL.bin
"""

import itertools
import math
import struct
import sys
import time
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

PLANES = (1, 32, 32, 64, 64, 128, 128, 1)
MARGIN = len(PLANES) - 1  # The pixels that the layers take off each side.
LEAK = 0.1
CROP, BATCH = 80, 48
TOP_RATE, WARM_UP = 1.2e-3, 0.03
STRONGEST_NOISE = 25 / 255
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def network() -> nn.Sequential:
    """It starts as the identity, along the first plane, and so has only the difference to learn."""
    layers = []
    for inputs, outputs in itertools.pairwise(PLANES):
        layer = nn.Conv2d(inputs, outputs, 3)
        with torch.no_grad():
            nn.init.kaiming_normal_(layer.weight, LEAK)
            if inputs == 1:
                layer.weight -= layer.weight.mean((2, 3), keepdim=True)
            else:
                layer.weight[:, 0] *= 0.1
            layer.weight[0] = 0
            layer.weight[0, 0, 1, 1] = 1
            layer.bias.zero_()
        layers += [layer, nn.LeakyReLU(LEAK, inplace=True)]
    return nn.Sequential(*layers[:-1]).to(DEVICE, memory_format=torch.channels_last)


def uniform(low: float, high: float) -> Tensor:
    return torch.empty(BATCH, 1, 1, 1, device=DEVICE).uniform_(low, high)


def in_bytes(pictures: Tensor) -> Tensor:
    return (pictures.clamp(0, 1) * 255).round() / 255


def crops(squares: Tensor, random: np.random.Generator) -> Tensor:
    x, y = random.integers(squares.shape[-1] - CROP + 1, size=2)
    chosen = torch.randint(len(squares), (BATCH,), device=DEVICE)
    batch = squares[chosen, None, y : y + CROP, x : x + CROP] / 255
    batch = batch.rot90(int(random.integers(4)), (2, 3))
    batch = batch.flip(3) if random.integers(2) else batch
    return torch.where(uniform(0, 1) < 0.25, 1 - batch, batch).contiguous()


def halved(batch: Tensor) -> Tensor:
    """By one filter or another, and doubled again by repeating pixels."""
    cubic = functional.interpolate(batch, scale_factor=0.5, mode="bicubic", antialias=True)
    small = torch.lerp(cubic, functional.avg_pool2d(batch, 2), uniform(-1, 1).clamp(min=0))
    return functional.interpolate(in_bytes(small), scale_factor=2)


def cosine_transform() -> Tensor:
    """JPEG's, on a block of 8 by 8 as a row of 64."""
    place = torch.arange(8, device=DEVICE)
    basis = torch.cos((2 * place + 1) * place[:, None] * math.pi / 16)
    return torch.kron(*[functional.normalize(basis, dim=1)] * 2)


def spoiled(batch: Tensor, transform: Tensor) -> Tensor:
    """With Gaussian noise, or coarse cosines as JPEG leaves them, or both, or neither."""
    batch = batch + torch.randn_like(batch) * uniform(-0.7, 1).clamp(min=0) * STRONGEST_NOISE
    frequency = torch.arange(64, device=DEVICE)
    steps = (10 + 7 * (frequency // 8 + frequency % 8))[:, None] / 255
    steps = steps * uniform(-1.5, 2).clamp(min=1e-3)[:, 0]
    cosines = transform @ functional.unfold(batch, 8, stride=8)
    blocks = transform.T @ ((cosines / steps).round() * steps)
    return in_bytes(functional.fold(blocks, CROP, 8, stride=8))


def train(squares: Tensor, doubles: bool, seconds: float) -> nn.Sequential:
    model = network()
    optimiser = torch.optim.Adam(model.parameters(), betas=(0.9, 0.99), fused=True)
    scaler = torch.amp.GradScaler(DEVICE)
    random = np.random.default_rng(1)
    transform = cosine_transform()
    start = time.monotonic()
    for step in itertools.count():
        done = (time.monotonic() - start) / seconds
        if done >= 1:
            break
        optimiser.param_groups[0]["lr"] = TOP_RATE * min(done / WARM_UP, 1, 2 * (1 - done))
        truth = crops(squares, random)
        given = halved(truth) if doubles else spoiled(truth, transform)
        with torch.autocast(DEVICE, torch.float16, enabled=DEVICE == "cuda"):
            guess = model(given)
        inner = truth[..., MARGIN:-MARGIN, MARGIN:-MARGIN]
        # Each crop's root mean square, so that the busy ones do not drown the rest.
        loss = ((guess.float() - inner).square().mean((1, 2, 3)) + 1e-6).sqrt().mean()
        optimiser.zero_grad()
        scaler.scale(loss).backward()
        scaler.step(optimiser)
        scaler.update()
        if step == 0:  # It has waited for cuDNN to choose its kernels.
            start = time.monotonic()
        if step % 2000 == 0:
            print(f"step {step}: {255 * loss.item():.2f} grey levels", flush=True)
    print(f"{step} steps")
    return model


def binary(model: nn.Sequential) -> bytes:
    layers = list(model)[::2]
    parts = [struct.pack("<i", len(layers))]
    for layer in layers:
        parts += [
            struct.pack("<3i", layer.in_channels, layer.out_channels, 3),
            layer.weight.detach().cpu().numpy().astype("<f4").tobytes(),
            layer.bias.detach().cpu().numpy().astype("<f8").tobytes(),
        ]
    return b"".join(parts)


def main() -> None:
    archive, task, seconds, path = sys.argv[1:]
    torch.manual_seed(1)
    torch.backends.cudnn.benchmark = True
    squares = torch.from_numpy(np.concatenate(list(np.load(archive).values()))).to(DEVICE)
    model = train(squares, {"double": True, "denoise": False}[task], float(seconds))
    Path(path).write_bytes(binary(model))


if __name__ == "__main__":
    main()
