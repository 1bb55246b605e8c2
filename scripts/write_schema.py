"""Write the manifest's JSON Schema from the model that reads and writes manifests."""

import json
from pathlib import Path

from diagrambank_release.format.manifest import Manifest

if __name__ == "__main__":
    path = Path(__file__).parents[1] / "manifests" / "manifest.schema.json"
    path.write_text(json.dumps(Manifest.model_json_schema(), indent=2) + "\n")
