"""What training minimises."""

import torch
from frames import IGNORE
from network import Network
from torch import Tensor
from torch.nn import functional

WINDOW = (128, 160)


def label_loss(logits: Tensor, labels: Tensor, weights: Tensor) -> Tensor:
    """Weighted cross-entropy plus soft Jaccard, on a random quarter of the pixels."""
    row, column = torch.randint(2, (2,)).tolist()
    logits = functional.interpolate(logits, labels.shape[1:], mode="bilinear")
    labels = labels[:, row::2, column::2]
    known = labels != IGNORE
    logits = logits[:, :, row::2, column::2].permute(0, 2, 3, 1)[known]
    labels = labels[known]
    log_odds = logits.log_softmax(1)
    odds = log_odds.exp()
    truth = functional.one_hot(labels, len(weights))
    overlap = (odds * truth).sum(0)
    area = truth.sum(0)
    jaccard = overlap / (odds.sum(0) + area - overlap + 1)
    return functional.nll_loss(log_odds, labels, weights) + (1 - jaccard[area > 0]).mean()


def window_loss(network: Network, images: Tensor, logits: Tensor) -> Tensor:
    """Pulls the answer on a window towards the answer that had the context around it."""
    stride = network.stride
    rows, columns = (side // stride for side in WINDOW)
    windows, targets = [], []
    for image, whole in zip(images, logits.detach(), strict=True):
        top = int(torch.randint(whole.shape[1] - rows + 1, ()))
        left = int(torch.randint(whole.shape[2] - columns + 1, ()))
        y, x = top * stride, left * stride
        windows.append(image[:, y : y + WINDOW[0], x : x + WINDOW[1]])
        targets.append(whole[:, top : top + rows, left : left + columns])
    # As at run time, a window is normalised by the running statistics and not by its batch's.
    training = network.training
    network.eval()
    answer = network(torch.stack(windows).contiguous(memory_format=torch.channels_last))
    network.train(training)
    target = torch.stack(targets).softmax(1)
    return functional.kl_div(answer.log_softmax(1), target, reduction="none").sum(1).mean()
