"""A release's README.md: the YAML that `datasets` loads it by, and the page that people read."""

import yaml
from datasets import DatasetInfo
from datasets.info import DatasetInfosDict
from huggingface_hub import DatasetCardData
from jinja2 import Environment, PackageLoader, StrictUndefined

from diagrambank import COLUMNS, Row, configs, features_of, layout
from diagrambank_card.columns import type_name
from diagrambank_card.wording import as_markdown_text, interval, one_line, paragraphs

DEFAULT_CONFIG = "cascade_release"
LICENSE_NAME = "per-figure"
PAPER_URL = "https://arxiv.org/abs/2604.20857"
CITATION = """\
@article{yue2026diagrambank,
  title = {{DiagramBank}: Draw from the Great, Draw Your Best},
  author = {Yue, Ling and Wang, Jiaying and Lu, Zhexi and Zhu, Mingzhi and Zhang, Tingwen
            and Xu, Zhen and Pan, Shaowu},
  journal = {arXiv preprint arXiv:2604.20857},
  year = {2026},
}"""

_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    undefined=StrictUndefined,
    finalize=as_markdown_text,
    trim_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters.update(interval=interval, paragraphs=paragraphs, type_name=type_name)
_TEMPLATES.globals.update(columns=COLUMNS, citation=CITATION, paper_url=PAPER_URL)


def render_card(manifest: Row, manifest_sha256: str, repo: str | None = None) -> str:
    """`repo` is the Hub id, already checked, under which it is published."""
    splits, named = layout(manifest), configs(manifest)
    page = _TEMPLATES.get_template("card.md").render(
        manifest, configs=splits, sha256=manifest_sha256, repo=repo
    )
    header = DatasetCardData(
        pretty_name=one_line(manifest["about"]["title"]),
        license="other",
        license_name=LICENSE_NAME,
        language=["en"],
        task_categories=["image-to-text", "text-to-image"],
        tags=["diagrams", "scientific-figures"],
        configs=config_list(manifest),
    )
    infos = {name: DatasetInfo(features=features_of(named[name].kind)) for name in splits}
    DatasetInfosDict(infos).to_dataset_card_data(header)
    return f"---\n{yaml.dump(header.to_dict(), Dumper=yaml.CSafeDumper, sort_keys=False)}---\n\n{page}"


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
        # `datasets` needs the first config's files to load any, and even a partial copy has the candidates.
        for name, splits in sorted(layout(manifest).items(), key=lambda item: item[0] != "candidates")
    ]
