"""The libraries that a plain install leaves out."""

from importlib.util import find_spec

from diagrambank_common.errors import UserError

_MODULES = ("sentence_transformers", "Stemmer", "mcp", "google", "google.genai")


def require_extra() -> None:
    """Fail before anything slow is imported."""
    if missing := next((name for name in _MODULES if find_spec(name) is None), None):
        raise UserError(
            f'this command needs the `search` extra ({missing} is missing): run pip install ".[search]" '
            "in DiagramBank's folder"
        )
