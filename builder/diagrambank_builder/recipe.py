"""A recipe: every setting that changes a build's result."""

from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic import PrivateAttr, ValidationError

from diagrambank_builder.cascade import settings as cascade_table
from diagrambank_builder.classify import local_weights
from diagrambank_builder.classify import settings as classify_table
from diagrambank_builder.extract import model as extract_table
from diagrambank_builder.store import key_of
from diagrambank_builder.vector.model import VectorSettings
from diagrambank_common.errors import UserError, explain
from diagrambank_common.files.tables import read_toml
from diagrambank_release.format.manifest import About, Manifest, Strict, Years
from diagrambank_release.metadata.policy import LicensePolicy

BUNDLED = ("default", "paper")


class Recipe(Strict):
    extract: extract_table.Settings = extract_table.Settings()
    classify: classify_table.Settings = classify_table.Settings()
    cascade: cascade_table.Settings = cascade_table.Settings()
    vector: VectorSettings = VectorSettings()
    licenses: LicensePolicy = LicensePolicy()
    temporal: Years | None = None
    card: About = About()
    _released: dict[str, Any] = PrivateAttr({})  # the release's own [classify]
    _names: dict[str, str] = PrivateAttr({})  # what stands in a release for each path in [classify]

    def for_papers(self) -> dict[str, Any]:
        """The tables that each paper is built under. The others bind the whole release."""
        tables = self.model_dump(mode="json", include={"extract", "classify", "cascade", "vector"})
        return tables | {"classify": tables["classify"] | self._names}

    def pinned(self, work: Path | None = None) -> "Recipe":
        """With the exact weights named. The work store knows where those of the user's own lie."""
        classify = classify_table.pin(local_weights.recall(self.classify, work) if work else self.classify)
        recipe = self.model_copy(update={"classify": classify})
        recipe._names = local_weights.remember(classify, self._released, work) if work else {}
        return recipe

    @property
    def id(self) -> str:
        return key_of(self.for_papers(), extract_table.VERSION)[:12]

    @property
    def scoring(self) -> str:
        return key_of(self.for_papers()["classify"])


def resolve(name: str | Path | None, manifest: Manifest | None) -> Recipe:
    """The release's recipe, with each table that the named one has in its place."""
    inherited = _inherited(manifest) if manifest else {}
    try:
        recipe = Recipe.model_validate(inherited | (read_recipe(name) if name else {}))
    except ValidationError as error:
        raise UserError(f"recipe {name or 'of the release'}: {explain(error)}") from None
    classify, recipe._released = recipe.classify, inherited.get("classify", {})
    if classify.revision is None and classify.model == recipe._released.get("model"):
        classify = classify.model_copy(update={"revision": recipe._released["revision"]})
    return recipe.model_copy(update={"classify": classify})


def _inherited(manifest: Manifest) -> dict[str, Any]:
    tables = manifest.model_dump(include={"licenses", "temporal"}) | {"card": manifest.about.model_dump()}
    if not manifest.recipe:
        return tables
    tables |= manifest.recipes[manifest.recipe]
    # New papers can only be scored by the code and the shipped head that are installed now.
    installed = ("version", "head_sha256") if tables["classify"]["head"] == "auto" else ("version",)
    return tables | {
        "classify": {key: value for key, value in tables["classify"].items() if key not in installed}
    }


def read_recipe(name: str | Path) -> dict[str, Any]:
    bundled = name in BUNDLED and not Path(name).is_file()
    path = Path(str(files("diagrambank_manifests") / f"{name}.toml") if bundled else name)
    if not path.is_file():
        raise UserError(f"recipe {name} does not exist: give a TOML file, or one of {', '.join(BUNDLED)}")
    match tables := read_toml(path):
        case {"classify": {"head": str(head)} as table} if head not in ("auto", "none"):
            table["head"] = str(path.parent.absolute() / Path(head).expanduser())
    return tables
