"""Which device and which arithmetic the encoder runs in."""

import torch
from torch import Tensor, nn

from diagrambank_common.errors import UserError

FLOATS = {"fp32": torch.float32, "fp16": torch.float16, "bf16": torch.bfloat16}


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
    return "int8" if quantisable and torch.cpu.get_capabilities().get("avx512_vnni") else _best_cpu_float()


def float_type(precision: str) -> torch.dtype:
    """The type of activations: under int8, only the matrix products are in integers."""
    return FLOATS[_best_cpu_float() if precision == "int8" else precision]


def _best_cpu_float() -> str:
    has = torch.cpu.get_capabilities()
    return "bf16" if has.get("avx512_bf16") or has.get("bf16") else "fp32"


class Int8Linear(nn.Module):
    """A linear layer in integers, with a scale for each output channel and one for each token."""

    def __init__(self, layer: nn.Linear, dtype: torch.dtype) -> None:
        super().__init__()
        weight, scale = _to_integers(layer.weight.detach().float())
        self.int8_original_dtype = dtype  # where open_clip looks for the type of activations
        self.integers, self.scale = weight.T, scale.T.to(dtype)
        self.bias = torch.zeros(1, dtype=dtype) if layer.bias is None else layer.bias.detach().to(dtype)

    def forward(self, tokens: Tensor) -> Tensor:
        integers, scale = _to_integers(tokens.flatten(0, -2))
        product = torch._int_mm(integers, self.integers).to(tokens.dtype).mul_(scale)
        return torch.addcmul(self.bias, product, self.scale, out=product).unflatten(0, tokens.shape[:-1])


def quantise(module: nn.Module, dtype: torch.dtype) -> list[Int8Linear]:
    """Swap each of its linear layers for one in integers, and give those."""
    layers = {name: Int8Linear(m, dtype) for name, m in module.named_modules() if isinstance(m, nn.Linear)}
    for name, layer in layers.items():
        module.set_submodule(name, layer)
    return list(layers.values())


def _to_integers(rows: Tensor) -> tuple[Tensor, Tensor]:
    scale = rows.abs().amax(1, keepdim=True).clamp_min_(1e-8) / 126  # 127 could round up to 128 in bf16
    return (rows / scale).round_().to(torch.int8), scale
