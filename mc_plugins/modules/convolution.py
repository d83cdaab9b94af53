"""Convolution along the tokens of a (batch, length, dim) tensor.

Both forms give output_t = sum_j weight[:, :, j] @ inputs_(t - before + j), with zeros past both ends.
"""

from torch import Tensor
from torch.nn.functional import conv2d, linear, pad


def convolve(inputs: Tensor, weight: Tensor, bias: Tensor | None, before: int, groups: int = 1) -> Tensor:
    """The input's padding must be zero. Seen as an image one pixel thick it is channels-last, so nothing is copied."""
    after = weight.shape[-1] - 1 - before
    padding = max(before, after)
    # oneDNN's dense kernels are twice as fast along a row, and its depthwise ones along a column.
    thin, paddings = (1, (0, padding)) if groups == 1 else (2, (padding, 0))
    image = inputs.unsqueeze(thin).permute(0, 3, 1, 2)
    image = conv2d(image, weight.unsqueeze(thin + 1), bias, padding=paddings, groups=groups)
    outputs = image.permute(0, 2, 3, 1).squeeze(thin)
    return outputs if before == after else pad(outputs, (0, 0, before - padding, after - padding))


def convolve_wide(inputs: Tensor, keep: Tensor, weight: Tensor, before: int) -> Tensor:
    """One matrix product, then shifts. `keep` (batch, length, 1) masks the narrow products, not the wide input."""
    filters, _, size = weight.shape
    taps = (linear(inputs, weight.permute(2, 0, 1).flatten(0, 1)) * keep).split(filters, dim=-1)
    shifted = [
        tap if j == before else pad(tap, (0, 0, before, size - 1 - before))[:, j : j + inputs.shape[1]]
        for j, tap in enumerate(taps)
    ]
    return sum(shifted[1:], shifted[0])
