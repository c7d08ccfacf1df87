#!/usr/bin/env python3
"""Writes two made-up frames and PyTorch's denoised pictures of them, with which the tests compare the kernels.

Each pixel has the 24 half floats of a clip, with the denoised pixel in place of the reference.
"""

from pathlib import Path

import torch
from network import FILM_CHANNELS, HISTORY_CHANNELS, Denoiser, Film, history_of, warp
from torch import Tensor

ROOT = Path(__file__).parent.parent
WIDTH, HEIGHT, SAMPLES = 64, 32, 2
STATIC_TRUST = 1.4 / SAMPLES, 0.3 / SAMPLES  # as in kernels/entry/network.cl


def make_frame(shift: float) -> Tensor:
    """A striped disc moves in front of a wall that has a lamp on it. The top left corner is transparent."""
    y, x = torch.meshgrid(torch.arange(HEIGHT).float(), torch.arange(WIDTH).float(), indexing="ij")
    across, down = (x - 30 - shift) / 11, (y - 16) / 11
    disc, lamp, solid = (across.hypot(down) < 1).float(), ((x > 54) & (y < 6)).float(), (x + y > 9).float()
    color = torch.stack([0.7 - 0.3 * disc * (1 + (9 * across).sin()), 0.6 - 0.4 * disc, 0.3 + y / 80]) * solid
    emission = lamp * torch.tensor([20.0, 16, 9])[:, None, None]
    light = color * (0.2 + x / 40) * torch.empty(HEIGHT, WIDTH).exponential_()
    normal = torch.stack([disc * across, disc * down, (1 - disc * (across**2 + down**2)).sqrt()])
    motion = torch.stack([-(0.6 + 1.7 * disc) / WIDTH, (0.3 - disc) / HEIGHT, 0.01 * disc])
    root, depth = 0.9 * light.mean(0).sqrt(), 2 - disc + x / 300
    parts = [light + emission, solid, color, root, emission, 0.5 * disc, normal, depth, motion]
    return torch.cat([part.view(-1, HEIGHT, WIDTH) for part in parts])[None].half().float()


def main() -> None:
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    model = Denoiser()
    model.load((ROOT / "assets/denoiser.bin").read_bytes())
    history, records = history_of(torch.zeros(1, sum(HISTORY_CHANNELS), HEIGHT, WIDTH)), []
    for frame in make_frame(0), make_frame(2.3):
        film = Film._make([*frame.split(FILM_CHANNELS, 1), torch.full((1, 1, 1, 1), float(SAMPLES))])
        history = model(film, warp(history, film), STATIC_TRUST)
        records.append(torch.cat([frame, torch.zeros_like(film.depth), history.output], 1))
    (ROOT / "tests/render/network_sample.bin").write_bytes(
        torch.cat(records).permute(0, 2, 3, 1).half().numpy().tobytes()
    )


if __name__ == "__main__":
    main()
