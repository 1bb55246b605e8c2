"""An untrained open_clip model in a folder, small enough to load in no time."""

import json

import open_clip
import torch
from safetensors.torch import save_file


def tiny_encoder(folder, seed=0, timm=False):
    config = {
        "embed_dim": 32,
        "vision_cfg": {"image_size": 32, "patch_size": 8, "width": 64, "layers": 1},
        "text_cfg": {"width": 16, "heads": 1, "layers": 1},
    }
    if timm:  # a plain timm ViT, as the default is
        config["vision_cfg"] = {"image_size": 160, "timm_model_name": "test_vit3", "timm_pool": "map"}
    folder.mkdir(exist_ok=True)
    (folder / "open_clip_config.json").write_text(json.dumps({"model_cfg": config}))
    torch.manual_seed(seed)
    save_file(open_clip.CLIP(**config).state_dict(), folder / "open_clip_model.safetensors")
    return str(folder)
