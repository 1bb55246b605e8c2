"""The libraries that a plain install leaves out."""

from importlib.util import find_spec

from diagrambank_common.errors import UserError

_MODULES = {
    "search": ("sentence_transformers", "Stemmer", "mcp", "google", "google.genai"),
    "ray": ("ray",),
    "openreview": ("openreview",),  # from Python 3.13, where one of its dependencies needs a compiler
}


def require_extra(extra: str, needed_by: str = "this command") -> None:
    """Fail before anything slow is imported."""
    if missing := next((name for name in _MODULES[extra] if find_spec(name) is None), None):
        raise UserError(
            f'{needed_by} needs the `{extra}` extra ({missing} is missing): run pip install ".[{extra}]" '
            "in DiagramBank's folder"
        )
