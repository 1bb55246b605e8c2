"""Keep e-mail addresses out of a release."""

import re
from typing import Any

from diagrambank_release.metadata.policy import GATED_LIGHT

MASK = "[e-mail]"
_ADDRESS = re.compile(
    r"""
    (?:mailto:)?
    (?:\\?\{[^{}@]{1,300}\} | [\w.+*%'\\-]{1,64})   # `{ann, bo}` or one name, perhaps with LaTeX's escapes
    (?:@ | \{@\})
    (?!\d+\.\d)                                     # `mAP@0.5` is a measure
    (?:[\w-]{1,63}\.){1,8}
    (?:[a-z]{2,24} | [A-Z]{2,3} | (?i:com|org|edu|net))\b   # `pass@k.The` only lacks a space
    """,
    re.VERBOSE,
)


def without_addresses(text: Any) -> Any:
    """Text, or lists and records of it, with each address masked."""
    if isinstance(text, dict):
        return {name: without_addresses(value) for name, value in text.items()}
    if isinstance(text, list | tuple):
        return [*map(without_addresses, text)]
    return _ADDRESS.sub(MASK, text) if isinstance(text, str) and "@" in text else text


def masked(figure: dict[str, Any]) -> dict[str, Any]:
    """A figure's columns, with no address in those that quote its paper."""
    return figure | {name: without_addresses(figure[name]) for name in GATED_LIGHT if name in figure}
