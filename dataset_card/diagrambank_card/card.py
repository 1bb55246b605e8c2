"""A release's README.md: the YAML that `datasets` loads it by, and the page that people read."""

import re
from typing import Any

import yaml
from datasets import DatasetInfo
from datasets.info import DatasetInfosDict
from huggingface_hub import DatasetCardData
from jinja2 import Environment, PackageLoader, StrictUndefined

from diagrambank import FEATURES, Row, layout

DEFAULT_CONFIG = "cascade_release"


def render_card(manifest: Row, manifest_sha256: str) -> str:
    configs = layout(manifest)
    templates = Environment(
        loader=PackageLoader(__package__),
        undefined=StrictUndefined,
        finalize=_as_text,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    page = templates.get_template("card.md").render(manifest, configs=configs, sha256=manifest_sha256)
    header = DatasetCardData(
        pretty_name="DiagramBank",
        license="other",
        language=["en"],
        task_categories=["image-to-text", "text-to-image"],
        tags=["diagrams", "scientific-figures"],
        configs=config_list(manifest),
    )
    DatasetInfosDict({name: DatasetInfo(features=FEATURES) for name in configs}).to_dataset_card_data(header)
    return f"---\n{yaml.safe_dump(header.to_dict(), sort_keys=False)}---\n\n{page}"


def config_list(manifest: Row) -> list[Row]:
    """Files are listed by their hashed names, never by pattern, or `datasets` would serve a stale cache."""
    return [
        {
            "config_name": name,
            **({"default": True} if name == DEFAULT_CONFIG else {}),
            "data_files": [
                {"split": split, "path": [shard["path"] for shard in shards]}
                for split, shards in splits.items()
            ],
        }
        for name, splits in layout(manifest).items()
    ]


def _as_text(value: Any) -> Any:
    """Whatever a template prints stays text: no Markdown, HTML or table syntax gets through."""
    if isinstance(value, int):
        return f"{value:,}"
    return re.sub(r"[\\`*\[\]<>|&#!~$]|\b_|_\b", r"\\\g<0>", " ".join(str(value).split()))
