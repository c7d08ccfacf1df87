"""The training data: renders of random scenes, which stay in the device's memory, and batches that are drawn from them."""

import itertools
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from network import FILM_CHANNELS, HISTORY_CHANNELS, Film, History, history_of, warp
from scenes import write_scene
from textures import write_textures
from torch import Tensor

# These are as in render_clips.cpp. A scene's frames are its stills, followed by the frames of its clip.
SIDE = 256
STILLS = 30
CLIP_LENGTH = 32
FRAMES = STILLS + CLIP_LENGTH
RECORD = 24

STILLS_IN_BATCH = 8
CLIPS_IN_BATCH = 8
COLOR_ORDERS = list(itertools.permutations(range(3)))
VARIANTS = 8 * len(COLOR_ORDERS)


class Batch(NamedTuple):
    film: Film
    history: History
    reference: Tensor
    exposure: Tensor


class Clips:
    """Each clip keeps its own place and history, so a step can advance any few of them by one frame."""

    def __init__(self, capacity: int, device: torch.device, side: int = SIDE) -> None:
        self.capacity, self.count = capacity, 0
        self.frames = torch.zeros(capacity * FRAMES, side, side, RECORD, dtype=torch.float16, device=device)
        self.samples = torch.ones(capacity * FRAMES, device=device)
        self.exposures = torch.ones(capacity * FRAMES, device=device)
        self.histories = torch.zeros(capacity, sum(HISTORY_CHANNELS), side, side, device=device)
        self.places = torch.zeros(capacity, dtype=torch.long, device=device)
        self.variants = torch.zeros(capacity, dtype=torch.long, device=device)
        self.color_orders = torch.tensor(COLOR_ORDERS, device=device)
        self.make_batch: Callable[..., Batch] = torch.compile(make_batch)

    def add(self, file: Path) -> None:
        own = slice(self.count * FRAMES, (self.count + 1) * FRAMES)
        frames = self.frames[own]
        self.samples[own] = torch.from_numpy(np.fromfile(file, np.float32, FRAMES))
        frames.copy_(torch.from_numpy(np.fromfile(file, np.float16, offset=4 * FRAMES)).view(frames.shape))
        brightness = frames[:, ::4, ::4, 20:23].float().mean(3).flatten(1)
        typical = brightness.where(brightness > 0, torch.nan).nanmedian(1).values
        self.exposures[own] = 0.25 / typical.nan_to_num(1)
        self.count += 1

    def rewind(self) -> None:
        self.places.zero_()
        self.histories.zero_()

    def choose(self) -> tuple[Tensor, Tensor, Tensor]:
        """Returns the clips that move on, and the frames of the batch with their variants. The stills come first."""
        device = self.frames.device
        clips = torch.rand(self.count, device=device).topk(CLIPS_IN_BATCH).indices
        fresh = torch.randint(VARIANTS, (STILLS_IN_BATCH + CLIPS_IN_BATCH,), device=device)
        places = self.places[clips]
        self.variants[clips] = torch.where(places == 0, fresh[STILLS_IN_BATCH:], self.variants[clips])
        stills = torch.randint(self.count * STILLS, (STILLS_IN_BATCH,), device=device)
        frames = torch.cat([stills // STILLS * FRAMES + stills % STILLS, clips * FRAMES + STILLS + places])
        return clips, frames, torch.cat([fresh[:STILLS_IN_BATCH], self.variants[clips]])

    def advance(self, clips: Tensor, result: History) -> None:
        places = (self.places[clips] + 1) % CLIP_LENGTH
        history = torch.cat([part[STILLS_IN_BATCH:].detach() for part in result], 1).nan_to_num(0, 0, 0)
        self.histories[clips] = history * (places > 0)[:, None, None, None]
        self.places[clips] = places

    def batch(self, clips: Tensor, frames: Tensor, variants: Tensor) -> Batch:
        return self.make_batch(
            self.frames[frames],
            self.samples[frames],
            self.exposures[frames] * (torch.rand(len(frames), device=frames.device) * 2.5 - 1.25).exp2(),
            self.histories[clips],
            variants,
            self.color_orders[variants // 8],
        )


def render(program: Path, first_seed: int, sets: list[Clips]) -> None:
    """Fills each set with random scenes of its own."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_textures(folder, first_seed)
        owners = [clips for clips in sets for _ in range(clips.capacity)]
        scenes = [write_scene(folder, first_seed + index) for index in range(len(owners))]
        with subprocess.Popen([program, *scenes], stdout=subprocess.PIPE, text=True) as renderer:
            for line in renderer.stdout or []:
                file = Path(line.strip())
                owners[int(file.stem) - first_seed].add(file)
                file.unlink()
        if renderer.returncode != 0:
            raise SystemExit(f"{program} failed")


def make_batch(
    records: Tensor, samples: Tensor, exposures: Tensor, histories: Tensor, variants: Tensor, color_orders: Tensor
) -> Batch:
    """The low three bits of a variant mirror the picture in x, in y and in its diagonal."""
    mirror_x, mirror_y, transposes = ((variants >> bit & 1).bool()[:, None, None, None] for bit in range(3))
    images = records.permute(0, 3, 1, 2).float()
    images = torch.where(mirror_x, images.flip(3), images)
    images = torch.where(mirror_y, images.flip(2), images)
    images = torch.where(transposes, images.transpose(2, 3), images).contiguous()

    def turned(vectors: Tensor) -> Tensor:
        x, y = vectors[:, :1] * (1 - 2 * mirror_x.float()), vectors[:, 1:2] * (1 - 2 * mirror_y.float())
        return torch.cat([torch.where(transposes, y, x), torch.where(transposes, x, y), vectors[:, 2:]], 1)

    def recolored(colors: Tensor) -> Tensor:
        return torch.cat([colors.gather(1, color_orders[:, :, None, None].expand_as(colors[:, :3])), colors[:, 3:]], 1)

    picture, color, root, emission, gloss, normal, depth, motion, change, fine_depth, reference = images.split(
        [*FILM_CHANNELS, 1, 4], 1
    )
    film = Film(
        recolored(picture),
        recolored(color),
        root,
        recolored(emission),
        gloss,
        turned(normal),
        depth + fine_depth,
        turned(motion),
        change,
        samples[:, None, None, None],
    )
    moving = warp(history_of(histories), Film(*(part[STILLS_IN_BATCH:] for part in film)))
    history = History(*(torch.cat([part.new_zeros(STILLS_IN_BATCH, *part.shape[1:]), part]) for part in moving))
    return Batch(film, history, recolored(reference), exposures[:, None, None, None])
