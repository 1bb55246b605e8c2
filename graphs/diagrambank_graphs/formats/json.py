"""A graph as the `graph` column holds it."""

import json
from dataclasses import asdict

from diagrambank_graphs.graph import Graph


def to_json(graph: Graph, credit: str | None = None) -> str:
    """With one node or edge on each line, so that it can be read and edited."""
    fields = [f'"credit": {json.dumps(credit)}'] if credit else []
    for name, records in asdict(graph).items():
        lines = ",".join(f"\n    {json.dumps(record)}" for record in records)
        fields.append(f'"{name}": [{lines}\n  ]')
    return "{\n  " + ",\n  ".join(fields) + "\n}\n"
