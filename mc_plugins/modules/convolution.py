"""Convolution along the tokens of a (batch, length, dim) tensor."""

from torch import Tensor
from torch.nn.functional import conv2d, pad


def convolve(inputs: Tensor, weight: Tensor, bias: Tensor | None, before: int, groups: int = 1) -> Tensor:
    """output_t = bias + sum_j weight[:, :, 0, j] @ inputs_(t - before + j), with zeros past both ends.

    Seen as an image one pixel high, the input is already channels-last. oneDNN and cuDNN then need no transposes.
    """
    after = weight.shape[-1] - 1 - before
    padding = max(before, after)
    image = conv2d(inputs.unsqueeze(1).permute(0, 3, 1, 2), weight, bias, padding=(0, padding), groups=groups)
    outputs = image.permute(0, 2, 3, 1).squeeze(1)
    # Padding both sides alike and dropping outputs spares a copy of the input, which can be far wider.
    return outputs if before == after else pad(outputs, (0, 0, before - padding, after - padding))
