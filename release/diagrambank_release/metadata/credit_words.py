"""The words of `credits.toml`. Extraction finds source lines by them, and the gate judges them."""

import tomllib
from importlib.resources import files

LANGUAGES: dict[str, dict[str, list[str]]] = tomllib.loads(
    files(__package__).joinpath("credits.toml").read_text("utf-8")
)
