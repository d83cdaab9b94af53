"""Chooses the number format of a training step."""

import logging

import torch
from torch import nn

logger = logging.getLogger(__name__)

PRECISIONS = ("auto", "bf16", "fp32")


def trains_in_bf16(precision: str, device: torch.device, model: nn.Module) -> bool:
    """By default, takes bf16 where the hardware computes in it. Emulated, it is many times slower than fp32."""
    if device.type == "cuda" and any(isinstance(module, nn.RNNBase) for module in model.modules()):
        # Under any autocast, torch hands cuDNN's recurrent layers fp16, whose small gradients vanish with no scaler.
        if precision == "bf16":
            logger.warning("On a GPU the recurrent layers run in fp16, not bf16. The precision 'auto' avoids that.")
        return precision == "bf16"
    return has_bf16(device) if precision == "auto" else precision == "bf16"


def has_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    # oneDNN's own answer is also yes where it only emulates.
    in_hardware = torch.cpu._is_avx512_bf16_supported() and torch.backends.mkldnn.is_available()
    return in_hardware and torch.ops.mkldnn._is_mkldnn_bf16_supported()
