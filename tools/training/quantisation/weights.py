"""Rounds a convolution's weights to integers."""

from dataclasses import dataclass

import numpy as np

from .activations import Encoding
from .calibration import PatchMoments
from .inputs import Tensor

# Without VNNI, x86 adds two products of a byte and a weight in 16 bits, and saturates.
# 2 * 255 * 64 still fits, so weights within this bound give exact sums on every CPU.
MAX_WEIGHT = 64
# Leaves half of a 32-bit accumulator for the products.
MAX_BIAS = 1 << 30
# Added to the covariance's diagonal, as a fraction of its mean; the value is the GPTQ paper's.
DAMPING = 0.01
# Errors are passed on in blocks of this many weights, so that most of the work is matrix products.
BLOCK = 64


@dataclass(frozen=True)
class IntegerFilters:
    """int8 weights, and for each output channel a float32 scale and an int32 bias."""

    weights: Tensor
    scales: Tensor
    bias: Tensor


def quantise(
    weights: Tensor, bias: Tensor, patches: PatchMoments, source: Encoding, target: Encoding
) -> IntegerFilters:
    """Filters that read a tensor encoded as `source`, and write one encoded as `target`."""
    groups = patches.groups
    # Group, output channel, weight.
    filters = weights.astype(np.float64).reshape(groups, len(weights) // groups, -1)
    offsets = bias.astype(np.float64).reshape(groups, -1, 1)
    mean, covariance = patches.mean(), patches.covariance()
    if source.channel_factors is not None:
        factors = source.channel_factors.repeat(weights[0, 0].size).reshape(groups, -1)
        filters = filters * factors[:, None, :]
        mean = mean / factors
        if covariance is not None:
            covariance = covariance / factors[:, :, None] / factors[:, None, :]
    if target.channel_factors is not None:
        filters = filters / target.channel_factors.reshape(groups, -1, 1)
        offsets = offsets / target.channel_factors.reshape(groups, -1, 1)

    scales = np.maximum(
        np.abs(filters).max(axis=2, keepdims=True) / MAX_WEIGHT,
        np.maximum(np.abs(offsets) / source.scale / MAX_BIAS, 1e-20),
    ).astype(np.float32)
    if covariance is None:
        integers = np.rint(filters / scales)
    else:
        integers = round_with_feedback(filters / scales, covariance)
    # Bias correction: the mean output stays what it was.
    offsets = offsets + (filters - integers * scales) @ mean[:, :, None]
    return IntegerFilters(
        integers.reshape(weights.shape).astype(np.int8),
        scales.ravel(),
        np.rint(offsets / scales / source.scale).ravel().astype(np.int32),
    )


def round_with_feedback(filters: Tensor, covariance: Tensor) -> Tensor:
    """GPTQ (Frantar and others, 2023): rounds one weight at a time, and moves the weights that are
    still to be rounded so that they cancel its error on inputs of this covariance."""
    side = filters.shape[2]
    mean_variance = np.abs(np.trace(covariance, axis1=1, axis2=2))[:, None, None] / side
    # The matrix is scaled, so a group whose input never varied gets plain rounding.
    damped = covariance / np.maximum(mean_variance, 1e-12) + DAMPING * np.eye(side)
    # Sums in float32 can leave the covariance of a nearly constant input slightly indefinite.
    try:
        feedback = np.linalg.cholesky(np.linalg.inv(damped)).transpose(0, 2, 1)
    except np.linalg.LinAlgError:
        return np.asarray(np.rint(filters))
    feedback = feedback / np.diagonal(feedback, axis1=1, axis2=2)[:, :, None]

    values = filters.copy()
    for start in range(0, side, BLOCK):
        end = min(start + BLOCK, side)
        errors = np.empty_like(values[:, :, start:end])
        for at in range(start, end):
            rounded = np.rint(values[:, :, at]).clip(-MAX_WEIGHT, MAX_WEIGHT)
            error = values[:, :, at] - rounded
            values[:, :, at] = rounded
            values[:, :, at + 1 : end] -= error[:, :, None] * feedback[:, None, at, at + 1 : end]
            errors[:, :, at - start] = error
        values[:, :, end:] -= errors @ feedback[:, start:end, end:]
    return values
