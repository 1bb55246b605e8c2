"""Which device and which arithmetic the encoder runs in."""

import os
from typing import Any

import torch
from torch import Tensor, nn

from diagrambank_common.errors import UserError

FLOATS = {"fp32": torch.float32, "fp16": torch.float16, "bf16": torch.bfloat16}
# Each of these can hold one of torch's libraries to older instructions than the CPU has.
_LIMITS = ("ATEN_CPU_CAPABILITY", "ONEDNN_MAX_CPU_ISA", "DNNL_MAX_CPU_ISA", "MKL_ENABLE_INSTRUCTIONS")


def best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def best_precision(asked: str, device: str, quantisable: bool) -> str:
    if asked == "int8" and not (quantisable and device == "cpu"):
        raise UserError('int8 needs a timm ViT that runs on a CPU: set [classify] precision to "auto".')
    if asked != "auto":
        return asked
    if device != "cpu":
        return "fp16"
    # Without the right instructions torch emulates int8 and bf16, far more slowly than it runs fp32.
    return "int8" if quantisable and _may_use("avx2") else _best_cpu_float()


def float_type(precision: str) -> torch.dtype:
    """The type of activations: under int8, only the matrix products are in integers."""
    return FLOATS[_best_cpu_float() if precision == "int8" else precision]


def recorded_name(precision: str) -> str:
    """Releases tell the two kinds of int8 apart, since their scores differ."""
    return "int8-7bit" if precision == "int8" and _has_seven_bits() else precision


def _has_seven_bits() -> bool:
    """Without VNNI, x86 adds pairs of products in 16 bits, so the weights get only seven."""
    return _may_use("avx2") and not _may_use("avx512_vnni")


def _best_cpu_float() -> str:
    return "bf16" if _may_use("avx512_bf16") or _may_use("bf16") else "fp32"


def _may_use(instructions: str) -> bool:
    limits = [os.environ.get(name, "").lower() for name in _LIMITS]
    barred = instructions.startswith("avx512") and any(limit.startswith("avx2") for limit in limits)
    return bool(torch.cpu.get_capabilities().get(instructions)) and not barred


class Int8Linear(nn.Module):
    """A linear layer in integers, with a scale for each output channel and one for each token."""

    def __init__(self, layer: Any, dtype: torch.dtype) -> None:
        super().__init__()
        weight, scale = _to_integers(layer.weight.detach().float())
        self.int8_original_dtype = dtype  # where open_clip looks for the type of activations
        self.integers, self.scale = weight.T, scale.T.to(dtype)
        self.bias = torch.zeros(1, dtype=dtype) if layer.bias is None else layer.bias.detach().to(dtype)

    def forward(self, tokens: Tensor) -> Tensor:
        integers, scale = _to_integers(tokens.flatten(0, -2))
        product = torch._int_mm(integers, self.integers).to(tokens.dtype).mul_(scale)
        return torch.addcmul(self.bias, product, self.scale, out=product).unflatten(0, tokens.shape[:-1])


class PackedLinear(nn.Module):
    """The same on x86, where oneDNN lays the weights out once for its kernel."""

    def __init__(self, layer: Any, dtype: torch.dtype) -> None:
        super().__init__()
        weight, scale = _to_integers(layer.weight.detach().float(), 63 if _has_seven_bits() else 126)
        self.int8_original_dtype = dtype
        self.packed = torch.ops.onednn.qlinear_prepack(weight, None)
        self.scale, self.zeros = scale.flatten(), torch.zeros(len(scale), dtype=torch.long)
        self.bias = torch.zeros(1, dtype=dtype) if layer.bias is None else layer.bias.detach().to(dtype)

    def forward(self, tokens: Tensor) -> Tensor:
        integers, scale = _to_integers(tokens.flatten(0, -2))
        inputs = integers.view(torch.uint8).add_(128), 1.0, 128  # with their scale and their zero
        product = torch.ops.onednn.qlinear_pointwise(
            *inputs, self.packed, self.scale, self.zeros, None, 1.0, 0, tokens.dtype, "none", [], ""
        )
        return torch.addcmul(self.bias, product, scale, out=product).unflatten(0, tokens.shape[:-1])


def quantise(module: nn.Module, dtype: torch.dtype) -> None:
    """Swap each of its linear layers for one in integers."""
    kind = PackedLinear if _may_use("avx2") else Int8Linear
    for name in [name for name, part in module.named_modules() if isinstance(part, nn.Linear)]:
        module.set_submodule(name, kind(module.get_submodule(name), dtype))


def _to_integers(rows: Tensor, largest: int = 126) -> tuple[Tensor, Tensor]:
    """Not up to 127, which could round to 128 in bf16."""
    scale = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_min_(1e-8) / largest
    return (rows / scale).round_().to(torch.int8), scale
