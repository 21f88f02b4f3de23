"""Trains the bundled network on one CPU core and saves its averaged weights."""

import argparse
import functools
import time
from pathlib import Path

import numpy as np
import torch
from frames import Frames
from glances import glance
from losses import label_loss, window_loss
from network import Network, load, normalise
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

# Count, height and width of a batch: from a probe's window to most of a frame, at equal cost.
SHAPES = ((10, 160, 208), (7, 192, 256), (5, 240, 304))
# Generated frames and the window loss join late, once real streets have shaped the features.
LATE_SHARE = 0.4
GENERATED_SHARE = 0.07
# The second stage's batches differ in scale, so it ends on the statistics that run time will use.
FROZEN_NORM_SHARE = 0.6


def train(options: argparse.Namespace) -> None:
    torch.manual_seed(options.seed)
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)
    rng = np.random.default_rng(options.seed)
    real = Frames(options.images, options.labels, options.classes)

    @functools.cache
    def generated() -> Frames:
        return Frames(options.generated / "images", options.generated / "labels", options.classes)

    weights = torch.tensor(1 / np.log(1.1 + real.shares()), dtype=torch.float32)
    second = options.start is not None
    network = load(options.start) if second else Network(options.classes, pretrained=True)
    if second:
        network.add_detail()
    draw, pace = (glance, 0.7) if second else (Frames.crop, 1.0)
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    decay = get_ema_multi_avg_fn(0.995)  # type: ignore[no-untyped-call]
    average = AveragedModel(network, multi_avg_fn=decay, use_buffers=True)
    backbone = [*network.middle.parameters(), *network.late.parameters()]
    taken = {id(parameter) for parameter in backbone}
    decoder = [p for p in network.parameters() if p.requires_grad and id(p) not in taken]
    optimiser = torch.optim.AdamW(
        [{"params": backbone, "lr": pace * 8e-4}, {"params": decoder, "lr": pace * 2.5e-3}],
        weight_decay=0.05,
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 100, (1 - step / options.steps) ** 0.9)
    )

    started, losses = time.monotonic(), []
    for step in range(options.steps):
        network.train(not second or step < FROZEN_NORM_SHARE * options.steps)
        late = second or step >= LATE_SHARE * options.steps
        count, height, width = SHAPES[step % len(SHAPES)]
        crops = []
        for _ in range(count):
            made_up = late and options.generated and rng.random() < GENERATED_SHARE
            crops.append(draw(generated() if made_up else real, rng, height, width))
        images = normalise(torch.from_numpy(np.stack([pixels for pixels, _ in crops])))
        labels = torch.from_numpy(np.stack([ids for _, ids in crops])).long()

        optimiser.zero_grad()
        logits = network(images)
        loss = label_loss(logits, labels, weights)
        loss.backward()  # type: ignore[no-untyped-call]
        if late and (count, height, width) == SHAPES[-1]:
            window_loss(network, images, logits).backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()
        average.update_parameters(network)

        losses.append(loss.item())
        if (step + 1) % 50 == 0 or step + 1 == options.steps:
            seconds = time.monotonic() - started
            print(f"step {step + 1}: loss {np.mean(losses):.3f}, {seconds:.0f} s", flush=True)
            losses.clear()
            torch.save(average.module.state_dict(), options.out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path, help="folder of frames")
    parser.add_argument("labels", type=Path, help="folder of index PNGs with the frames' names")
    parser.add_argument("--classes", type=int, default=11, help="higher ids count as void")
    parser.add_argument("--generated", type=Path, help="folder with images/ and labels/ to mix in")
    parser.add_argument("--start", type=Path, help="weights to go on from, as the second stage")
    parser.add_argument("--out", type=Path, required=True, help="file for the weights")
    parser.add_argument("--steps", type=int, default=7000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--threads", type=int, default=1)
    train(parser.parse_args())


if __name__ == "__main__":
    main()
