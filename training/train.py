#!/usr/bin/env python3
"""Trains the denoiser on a CUDA device, and writes its weights. training/README.md gives the command."""

import argparse
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from clips import CLIP_LENGTH, CLIPS_IN_BATCH, STILLS_IN_BATCH, Batch, Clips, render
from network import Denoiser, History
from torch import Tensor
from torch.nn import functional as F

MUON_RATE, ADAM_RATE, WEIGHT_DECAY, MOMENTUM = 4e-3, 1.5e-3, 0.04, 0.95
WARM_UP_STEPS = 300
STEPS_BETWEEN_SAVES = 2000

# Without this factor, the gradients would be too small for half floats.
LOSS_SCALE = 2.0**14


def tone_map(exposed: Tensor) -> Tensor:
    return ((exposed + 0.002) / (exposed + 1)) ** (1 / 2.2)


def shown_error(output: Tensor, reference: Tensor) -> Tensor:
    """The difference after tone mapping, but linear in the reference wherever that is near the output.

    The references have noise of their own. A linear error averages that noise out (Lehtinen et al. 2018,
    "Noise2Noise"), where the curve of the tone map would turn it into a bias.
    """
    pivot = output.detach().clamp(reference / 4, reference * 4)
    slope = tone_map(pivot) / 2.2 * (1 / (pivot + 0.002) - 1 / (pivot + 1))
    return tone_map(output) - tone_map(pivot) + slope * (pivot - reference)


def smooth_size(error: Tensor, window: int) -> Tensor:
    """Like the absolute value from one window to the next, but like the square within each, which has no bias."""
    typical = F.interpolate(F.avg_pool2d(error.detach().abs(), window), scale_factor=window)
    knee = 1.5 * typical + 1e-3
    return ((error**2 + knee**2).sqrt() - knee).mean((1, 2, 3))


def opponent_colors(error: Tensor) -> Tensor:
    red, green, blue = error.unbind(1)
    return torch.stack([red + green + blue, 1.5 * (red - green), 1.5 * blue - 0.75 * (red + green)], 1)


def losses_of(output: Tensor, batch: Batch) -> Tensor:
    """For each picture. The eye averages over neighbouring pixels, so the error is judged at several scales."""
    radiance, reference = batch.exposure * output[:, :3], batch.exposure * batch.reference[:, :3].clamp(min=0)
    error = opponent_colors(shown_error(radiance, reference))
    loss = smooth_size(error, 16) + 0.3 * smooth_size(output[:, 3:] - batch.reference[:, 3:], 16)
    for weight in (1.5, 1.0, 0.5):
        error = F.avg_pool2d(error, 2)
        loss = loss + weight * smooth_size(error, 8)
    # Highlights count for little after tone mapping. This term keeps their light in the picture.
    means = tone_map(F.avg_pool2d(radiance, 32)) - tone_map(F.avg_pool2d(reference, 32))
    return loss + 0.5 * means.abs().mean((1, 2, 3))


def describe(losses: Tensor) -> str:
    stills, moving = (float(part.mean()) for part in losses.split(STILLS_IN_BATCH))
    return f"stills {stills:.5f}, moving {moving:.5f}"


def orthogonalised(matrices: Tensor) -> Tensor:
    """Brings the singular values near to 1, by Newton-Schulz iteration (Jordan et al. 2024, "Muon")."""
    x = (matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)).bfloat16()
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.float()


class Trainer:
    """Muon trains the 3 x 3 convolutions, and Adam the rest. A step never waits for the device."""

    def __init__(self, device: torch.device) -> None:
        self.model = Denoiser().to(device)
        self.momentum = torch.zeros_like(self.model.weights)
        self.rate = torch.zeros((), device=device)
        others = [parameter for parameter in self.model.parameters() if parameter is not self.model.weights]
        self.adam_rate = torch.zeros((), device=device)
        self.adam = torch.optim.Adam(others, self.adam_rate, (0.9, 0.99), fused=True, capturable=device.type == "cuda")
        self.losses = torch.zeros(STILLS_IN_BATCH + CLIPS_IN_BATCH, device=device)
        self.steps = 0
        self.evaluate = torch.compile(self.forward)

    def forward(self, batch: Batch) -> tuple[Tensor, History]:
        result = self.model(batch.film, batch.history)
        return losses_of(result.output, batch), History(*(part.detach() for part in result))

    def step(self, data: Clips) -> None:
        clips, frames, variants = data.choose()
        losses, result = self.evaluate(data.batch(clips, frames, variants))
        self.model.zero_grad()
        (LOSS_SCALE * losses.mean()).backward()
        with torch.no_grad():
            gradients = [parameter.grad for parameter in self.model.parameters() if parameter.grad is not None]
            for gradient in gradients:
                gradient.nan_to_num_(0, 0, 0)
            # Nearly every gradient is clipped, so that no single batch outweighs the others.
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), 0.01 * LOSS_SCALE)
            weights = self.model.weights
            self.momentum.lerp_(gradients[0], 1 - MOMENTUM)
            direction = orthogonalised(gradients[0].lerp(self.momentum, MOMENTUM).flatten(2)).view_as(weights)
            weights -= MUON_RATE * self.rate * (direction + WEIGHT_DECAY * weights)
            self.adam_rate.copy_(ADAM_RATE * self.rate)
            self.adam.step()
            self.losses += losses
            data.advance(clips, result)

    def validate(self, data: Clips) -> str:
        """Describes the losses on scenes that are not trained on. Each call sees the same batches."""
        torch.manual_seed(0)
        data.rewind()
        sums = torch.zeros_like(self.losses)
        for _ in range(steps := 4 * CLIP_LENGTH):
            clips, frames, variants = data.choose()
            batch = data.batch(clips, frames, variants)
            with torch.no_grad():
                losses, result = self.forward(batch)
            sums += losses
            data.advance(clips, result)
        return describe(sums / steps)

    def save(self, file: Path) -> None:
        state = {"model": self.model.state_dict(), "adam": self.adam.state_dict()["state"], "momentum": self.momentum}
        torch.save(state | {"steps": self.steps}, file.with_suffix(".new"))
        file.with_suffix(".new").replace(file)

    def load(self, file: Path) -> None:
        state = torch.load(file)
        self.model.load_state_dict(state["model"])
        self.adam.load_state_dict(self.adam.state_dict() | {"state": state["adam"]})
        self.adam.param_groups[0]["lr"] = self.adam_rate
        self.momentum.copy_(state["momentum"])
        self.steps = state["steps"]


def captured(step: Callable[[], None]) -> Callable[[], None]:
    """A step has hundreds of small kernels, which a CUDA graph launches at once."""
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        step()
    torch.cuda.synchronize()
    with torch.cuda.graph(graph, stream=stream):
        step()
    replay: Callable[[], None] = graph.replay
    return replay


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--renderer", type=Path, default=Path("build/render_clips"))
    parser.add_argument("--weights", type=Path, default=Path("assets/denoiser.bin"))
    parser.add_argument("--checkpoint", type=Path, default=Path("build/denoiser.pt"), help="resumed if it exists")
    parser.add_argument("--train-on", action="store_true", help="start from --weights, at half the rate, on new scenes")
    parser.add_argument("--scenes", type=int, default=120, help="each takes 200 MB on the device")
    parser.add_argument("--steps", type=int, default=67_000, help="of the whole training")
    parser.add_argument("--stop", type=int, help="the step at which this piece of the training ends")
    args = parser.parse_args()
    first_seed, peak_rate = (1_000_000, 0.5) if args.train_on else (0, 1)

    start, device = time.monotonic(), torch.device("cuda")
    torch.manual_seed(0)
    torch.backends.cudnn.benchmark = True
    trainer = Trainer(device)
    if args.checkpoint.exists():
        trainer.load(args.checkpoint)
    elif args.train_on:
        trainer.model.load(args.weights.read_bytes())
    seed = first_seed + trainer.steps
    data, held_out = Clips(args.scenes, device), Clips(CLIPS_IN_BATCH, device)
    with ThreadPoolExecutor() as pool:
        # Each piece of the training has scenes of its own. PyTorch compiles the step while they are rendered.
        rendering = pool.submit(render, args.renderer, seed, [held_out, data])
        blank = Clips(CLIPS_IN_BATCH, device)
        blank.count = CLIPS_IN_BATCH
        trainer.step(blank)
        print(f"compiled after {time.monotonic() - start:.0f} s", flush=True)
        rendering.result()
    print(f"rendered {data.count} scenes after {time.monotonic() - start:.0f} s", flush=True)
    print(f"held out, before: {trainer.validate(held_out)}", flush=True)

    torch.manual_seed(seed)
    step, last = captured(lambda: trainer.step(data)), args.stop or args.steps
    while trainer.steps < last:
        count = min(STEPS_BETWEEN_SAVES, last - trainer.steps)
        trainer.losses.zero_()
        for index in range(trainer.steps, trainer.steps + count):
            trainer.rate.fill_(peak_rate * min((index + 1) / WARM_UP_STEPS, 1, 1.25 * (1 - index / args.steps)))
            step()
        trainer.steps += count
        seconds = time.monotonic() - start
        print(f"step {trainer.steps} after {seconds:.0f} s: {describe(trainer.losses / count)}", flush=True)
        trainer.save(args.checkpoint)
        args.weights.write_bytes(trainer.model.export())
    print(f"held out, after: {trainer.validate(held_out)}")


if __name__ == "__main__":
    main()
