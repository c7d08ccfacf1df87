"""The denoiser, in PyTorch. docs/denoising.md explains it, and kernels/entry/network.cl computes the same.

Every image is a tensor of batch x channels x height x width, whose height and width are multiples of BLOCK.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

BLOCK = 32
CHANNELS = 64
INPUTS = 24
PIXEL_OUTPUTS = 24
MAX_SAMPLES = 128
MAX_AGE = 64

# The network's levels have a half, a quarter, an eighth and a sixteenth of the picture's resolution.
ENCODER_CONVOLUTIONS = (1, 2, 2, 3)
DECODER_CONVOLUTIONS = 2
LEVELS = len(ENCODER_CONVOLUTIONS)


class Film(NamedTuple):
    """The means of each pixel's samples, as in a FilmFeatures of kernels/shared/network.h."""

    picture: Tensor
    color: Tensor
    root: Tensor
    emission: Tensor
    gloss: Tensor
    normal: Tensor
    depth: Tensor
    motion: Tensor
    depth_change: Tensor
    samples: Tensor


class History(NamedTuple):
    """What one frame hands on to the next. Zeros mean that there is no history."""

    light: Tensor
    age: Tensor
    modulation: Tensor
    depth: Tensor
    output: Tensor


FILM_CHANNELS = [4, 3, 1, 3, 1, 3, 1, 2, 1]
HISTORY_CHANNELS = [3, 1, 3, 1, 4]


def history_of(image: Tensor) -> History:
    return History(*image.split(HISTORY_CHANNELS, 1))


def gather(image: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """Reads a square of pixels for each pixel. The result is batch x channels x rows x columns x height x width."""
    batch, channels, height, width = image.shape
    index = rows.clamp(0, height - 1)[:, :, None] * width + columns.clamp(0, width - 1)[:, None]
    taps = image.flatten(2).gather(2, index.flatten(1)[:, None].expand(batch, channels, -1))
    return taps.view(batch, channels, *index.shape[1:])


def catmull_rom(distance: Tensor) -> Tensor:
    d = distance.abs()
    return torch.where(d < 1, (1.5 * d - 2.5) * d * d + 1, ((2.5 - 0.5 * d) * d - 4) * d + 2)


def warp(previous: History, film: Film) -> History:
    """Moves the history to where its surfaces are now. The result's depth says how far off their depths are."""
    height, width = film.depth.shape[2:]
    device = film.depth.device
    x = torch.arange(width, device=device) + film.motion[:, :1] * width
    y = torch.arange(height, device=device)[:, None] + film.motion[:, 1:] * height
    steps = torch.arange(-1, 3, device=device)[:, None, None]
    columns, rows = x.floor().long() + steps, y.floor().long() + steps
    near_columns, near_rows = columns[:, 1:3], rows[:, 1:3]

    across = (1 - (near_columns - x).abs()) * (near_columns >= 0) * (near_columns < width)
    down = (1 - (near_rows - y).abs()) * (near_rows >= 0) * (near_rows < height)
    bilinear = (down[:, :, None] * across[:, None])[:, None]
    near = history_of(gather(torch.cat(previous, 1), near_rows, near_columns))
    mismatch = (near.depth - (film.depth + film.depth_change)[:, :, None, None]).abs().clamp(max=4)
    weights = bilinear / (1 + (20 * mismatch) ** 2)
    weights = weights / (weights.sum((2, 3), keepdim=True) + 1e-20)
    light, age, modulation, depth = ((weights * taps).sum((2, 3)) for taps in (*near[:3], mismatch))

    cubic = (catmull_rom(rows - y)[:, :, None] * catmull_rom(columns - x)[:, None])[:, None]
    output = (cubic * gather(previous.output, rows, columns)).sum((2, 3))
    output = output.clamp(near.output.amin((2, 3)), near.output.amax((2, 3)))
    exists = (bilinear.sum((2, 3)) > 0.01) & (age > 0)
    return History(*(part * exists for part in (light, age, modulation, depth, output)))


def encode(film: Film, history: History) -> Tensor:
    """The network's inputs. Light is divided by its local level, so that the exposure makes no difference."""
    scale = F.interpolate(F.avg_pool2d(film.root, BLOCK), scale_factor=BLOCK, mode="bilinear") ** 2 + 1e-18

    def relative(light: Tensor) -> Tensor:
        return 0.5 * torch.asinh((2 * light / scale).clamp(-1e6, 1e6))

    light = film.picture[:, :3] - film.emission
    depth = F.pad(film.depth, (0, 1, 0, 1), mode="replicate")
    slopes = torch.cat([depth[:, :, :-1, 1:], depth[:, :, 1:, :-1]], 1) - film.depth
    size = film.motion[:, :1] * film.depth.shape[3], film.motion[:, 1:] * film.depth.shape[2]
    inputs = [
        relative(light),
        2 * film.color.clamp(0, 1).sqrt() - 1,
        film.normal,
        0.3 * torch.asinh(100 * slopes),
        film.gloss,
        relative(film.emission.mean(1, keepdim=True)),
        (film.root**2 / (light.mean(1, keepdim=True).abs() + 1e-3 * scale)).clamp(max=1),
        (film.samples.clamp(max=MAX_SAMPLES).log2() / 3 - 1).expand_as(scale),
        relative(history.light),
        relative(history.output[:, :3]),
        0.5 * history.age.log1p(),
        0.4 * torch.asinh(50 * history.depth),
        0.5 * torch.asinh(torch.hypot(*size)) * (history.age > 0),
    ]
    return torch.cat(inputs, 1)


def to_blocks(image: Tensor) -> Tensor:
    """Halves the resolution by putting the channels of each 2 x 2 pixels after each other."""
    batch, channels, height, width = image.shape
    blocks = image.view(batch, channels, height // 2, 2, width // 2, 2)
    return blocks.permute(0, 3, 5, 1, 2, 4).reshape(batch, 4 * channels, height // 2, width // 2)


def from_blocks(image: Tensor) -> Tensor:
    batch, channels, height, width = image.shape
    blocks = image.reshape(batch, 2, 2, channels // 4, height, width)
    return blocks.permute(0, 3, 4, 1, 5, 2).reshape(batch, channels // 4, 2 * height, 2 * width)


def downsample(image: Tensor, logits: Tensor) -> Tensor:
    weights = to_blocks(logits).softmax(1)[:, :, None]
    return (weights * to_blocks(image).unflatten(1, (4, -1))).sum(1)


def neighbours(image: Tensor, radius: int) -> Tensor:
    """Batch x channels x taps x height x width."""
    taps = F.unfold(F.pad(image, (radius,) * 4, mode="replicate"), 2 * radius + 1)
    return taps.view(*image.shape[:2], -1, *image.shape[2:])


def filter_level(image: Tensor, logits: Tensor, radius: int, coarser: Tensor | None) -> Tensor:
    """A weighted mean of each pixel's neighbours, and of the 2 x 2 nearest pixels of the coarser level."""
    count = (2 * radius + 1) ** 2
    if coarser is None:
        return (neighbours(image, radius) * logits[:, None, :count].softmax(2)).sum(2)
    height, width = image.shape[2:]
    first_row = 0.25 + 0.5 * (torch.arange(height, device=image.device)[:, None] % 2)
    first_column = 0.25 + 0.5 * (torch.arange(width, device=image.device) % 2)
    bilinear = [row * column for row in (first_row, 1 - first_row) for column in (first_column, 1 - first_column)]
    weights = torch.cat([logits[:, :count], logits[:, count : count + 4] + torch.stack(bilinear).log()], 1).softmax(1)
    enlarged = F.interpolate(F.pad(coarser, (1,) * 4, mode="replicate"), scale_factor=2)
    result = (neighbours(image, radius) * weights[:, None, :count]).sum(2)
    for tap, (y, x) in enumerate([(1, 1), (1, 3), (3, 1), (3, 3)]):
        result = result + weights[:, None, count + tap] * enlarged[:, :, y : y + height, x : x + width]
    return result


def blend(picture: Tensor, logits: Tensor, added_trust: float, history: History) -> Tensor:
    """Anti-aliases with a weighted mean of each pixel, its four neighbours and the previous output."""
    padded = F.pad(picture, (1,) * 4, mode="replicate")
    cross = [picture, padded[..., 1:-1, :-2], padded[..., 1:-1, 2:], padded[..., :-2, 1:-1], padded[..., 2:, 1:-1]]
    previous = history.output.minimum(16 * torch.stack(cross).detach().amax(0))
    weights = torch.cat([logits[:, :5], torch.where(history.age > 0, logits[:, 5:6] + added_trust, -1e4)], 1).softmax(1)
    return torch.stack([weights[:, i, None] * tap for i, tap in enumerate([*cross, previous])]).sum(0)


class Denoiser(nn.Module):  # type: ignore[misc, unused-ignore]  # The linter runs without PyTorch.
    def __init__(self) -> None:
        super().__init__()
        count = sum(ENCODER_CONVOLUTIONS) + DECODER_CONVOLUTIONS * (LEVELS - 1)
        # The 3 x 3 convolutions all have one shape, so they are one tensor, which the optimiser treats as a batch.
        self.weights = nn.Parameter(torch.randn(count, CHANNELS, 3, 3, CHANNELS) * (1.5 / (9 * CHANNELS)) ** 0.5)
        self.biases = nn.Parameter(torch.zeros(count, CHANNELS))
        self.embedding = nn.Conv2d(4 * INPUTS, CHANNELS, 1)
        self.heads = nn.ModuleList(nn.Conv2d(CHANNELS, (2 if i == 0 else 1) * CHANNELS, 1) for i in range(LEVELS))

    def predict(self, inputs: Tensor) -> list[Tensor]:
        """A U-Net, with an output at each level."""
        layers = zip(self.weights.unbind(), self.biases.unbind())

        def convolve(x: Tensor, times: int) -> Tensor:
            for _ in range(times):
                weights, biases = next(layers)
                x = F.conv2d(x, weights.permute(0, 3, 1, 2), biases, padding=1).relu()
            return x

        x = self.embedding(to_blocks(inputs).contiguous(memory_format=torch.channels_last)).relu()
        levels = []
        for level, times in enumerate(ENCODER_CONVOLUTIONS):
            x = convolve(F.max_pool2d(x, 2) if level > 0 else x, times)
            levels.append(x)
        for level in reversed(range(LEVELS - 1)):
            coarser = F.interpolate(levels[level + 1], scale_factor=2)
            levels[level] = convolve(levels[level] + coarser, DECODER_CONVOLUTIONS)
        return [head(x) for head, x in zip(self.heads, levels)]

    def forward(self, film: Film, history: History, added_trust: tuple[float, float] = (0, 0)) -> History:
        """`history` must have been warped. The kernels add to the logits of the history and of the previous output."""
        with torch.autocast("cuda", torch.float16, enabled=film.picture.is_cuda):
            outputs = self.predict(encode(film, history))
        finest, *coarse = (output.float() for output in outputs)
        taps, trust, gain, offset, blending, down, _ = from_blocks(finest[:, : 4 * PIXEL_OUTPUTS]).split(
            [13, 1, 1, 1, 6, 1, 1], 1
        )
        levels = [finest[:, 4 * PIXEL_OUTPUTS :], *coarse]

        # The light and the modulation are filtered alike. Their ratio is the illumination, which has no texture.
        modulation = (film.color + (offset - 3).clamp(-9, 3).exp()) * (3 * (gain / 3).tanh()).exp()
        kept = history.age * (trust + 2 + added_trust[0]).sigmoid()
        age = kept + film.samples
        current = torch.cat([film.picture[:, :3] - film.emission, modulation], 1)
        pyramid = [(film.samples * current + kept * torch.cat([history.light, history.modulation], 1)) / age]
        for logits in [down, *(level[:, 29:30] for level in levels[:-1])]:
            pyramid.append(downsample(pyramid[-1], logits))
        filtered = None
        for image, logits in zip(pyramid[:0:-1], levels[::-1]):
            filtered = filter_level(image, logits, 2, filtered)
        filtered = filter_level(pyramid[0], taps, 1, filtered)

        radiance = (modulation * filtered[:, :3] / filtered[:, 3:] + film.emission).clamp(min=0)
        is_empty = film.picture.amax(1, keepdim=True) == 0
        output = blend(torch.cat([radiance * ~is_empty, film.picture[:, 3:]], 1), blending, added_trust[1], history)
        return History(pyramid[0][:, :3], age.clamp(max=MAX_AGE), pyramid[0][:, 3:], film.depth, output)

    def stored_parts(self) -> list[Tensor]:
        """The order of the file: for each layer its weights, as outputs x taps x inputs, and then its biases."""
        convolutions = [part for layer in zip(self.weights, self.biases) for part in layer]
        return [*self.embedding.parameters(), *convolutions, *self.heads.parameters()]

    def export(self) -> bytes:
        return b"".join(part.detach().half().cpu().numpy().tobytes() for part in self.stored_parts())

    def load(self, stored: bytes) -> None:
        parts = self.stored_parts()
        values = torch.frombuffer(bytearray(stored), dtype=torch.float16).split([part.numel() for part in parts])
        for part, value in zip(parts, values):
            part.detach().copy_(value.view_as(part))
