"""What the papers say, read from one TOML file each in text/."""

import pkgutil
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Float:
    """A figure or table, and its place. Floats take their room in the order that they are listed."""

    caption: str
    page: int
    edge: Literal["top", "bottom"] = "top"
    column: int | None = None  # from 1; none spans the page
    drawing: str = ""  # "module:function" in this package; a table has rows instead
    rows: list[list[str]] | None = None

    def draw(self) -> bytes:
        return pkgutil.resolve_name(f"{__package__}.{self.drawing}")()


@dataclass(frozen=True)
class Paper:
    file: str
    title: str
    authors: list[str]
    venue: str
    year: int
    keywords: list[str]
    columns: int
    abstract: str
    sections: dict[str, str]
    floats: list[Float]
    license: str = ""

    def metadata(self) -> dict[str, str | int]:
        return {
            "file": self.file,
            "title": self.title,
            "authors": "; ".join(self.authors),
            "venue": self.venue,
            "year": self.year,
            "decision": "accepted",
            "license": self.license,
            "keywords": "; ".join(self.keywords),
        }


def read_papers() -> list[Paper]:
    papers = []
    for path in sorted((Path(__file__).parent / "text").glob("*.toml")):
        fields = tomllib.loads(path.read_text(encoding="utf-8"))
        floats = [Float(**entry) for entry in fields.pop("floats")]
        papers.append(Paper(file=f"{path.stem}.pdf", floats=floats, **fields))
    return papers
