"""A release's `croissant.json`: a record set for each view, over the same shards that the card lists."""

import json
from collections.abc import Container
from typing import Any

from datasets import List

from diagrambank import COLUMNS, HEAVY, VIEWS, Row, configs, features_of, layout
from diagrambank_card.card import CITATION, PAPER_URL
from diagrambank_card.columns import type_name

PARQUET = "application/x-parquet"
_TYPES = {
    "string": "sc:Text",
    "int": "sc:Integer",
    "float": "sc:Float",
    "bool": "sc:Boolean",
    "date": "sc:Date",
    "image": "sc:ImageObject",
}
_TERMS = """citeAs column equivalentProperty extract field fileObject fileProperty fileSet format includes
isLiveDataset jsonPath key md5 parentField path recordSet references regex repeated replace samplingRate
separator source subField transform"""
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    **{term: f"cr:{term}" for term in _TERMS.split()},
}


def render_croissant(manifest: Row, format_1_columns: Container[str]) -> str:
    """Its readers fail on a column that a shard lacks, so a view with older shards has only theirs."""
    views = {
        name: splits["train"]
        for name, splits in layout(manifest).items()
        if name in (*VIEWS, *HEAVY, "candidates")
    }
    warning = {"private": "Private: do not share. ", "sample": "A sample, of made-up papers. "}
    dataset = {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": "DiagramBank",
        "description": warning.get(manifest["kind"], "")
        + "Schematic diagrams from research papers, with captions, citing paragraphs and credit. "
        "Each figure keeps its paper's licence, which is in its `license` field.",
        "url": PAPER_URL,
        "citeAs": CITATION,
        "license": sorted(manifest["counts"]["licenses"]),
        "distribution": [
            {
                "@type": "cr:FileSet",
                "@id": f"{view}-files",
                "name": f"{view}-files",
                "encodingFormat": PARQUET,
                "includes": [shard["path"] for shard in shards],
            }
            for view, shards in views.items()
        ],
        "recordSet": [
            {
                "@type": "cr:RecordSet",
                "@id": view,
                "name": view,
                "key": {"@id": f"{view}/figure_id"},
                "field": [
                    _field(view, column, feature)
                    for column, feature in features_of(configs(manifest)[view].kind).items()
                    if column != "graph"  # Croissant has no lists of records inside a record
                    and (column in format_1_columns or all(s.get("graphs") is not None for s in shards))
                ],
            }
            for view, shards in views.items()
        ],
    }
    return json.dumps(dataset, indent=1) + "\n"


def _field(view: str, column: str, feature: Any) -> Row:
    field: Row = {
        "@type": "cr:Field",
        "@id": f"{view}/{column}",
        "name": column,
        "description": next(c.meaning for c in COLUMNS if c.name == column),
    }
    if isinstance(feature, List):
        field, feature = field | {"repeated": True}, feature.feature
    if not isinstance(feature, dict):
        return field | _values(view, column, feature, part="bytes" if column == "image" else None)
    parts = [
        {
            "@type": "cr:Field",
            "@id": f"{view}/{column}/{part}",
            "name": part,
            **_values(view, column, inner, part),
        }
        for part, inner in feature.items()
    ]
    return field | {"subField": parts}


def _values(view: str, column: str, feature: Any, part: str | None) -> Row:
    source = {"fileSet": {"@id": f"{view}-files"}, "extract": {"column": column}}
    return {
        "dataType": _TYPES[type_name(feature).removeprefix("list of ")],
        "source": source | ({"transform": {"jsonPath": part}} if part else {}),
    }
