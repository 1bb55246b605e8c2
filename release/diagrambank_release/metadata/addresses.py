"""Keep e-mail addresses out of a release."""

import re
from typing import Any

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
    """Text, or a list of texts, with each address masked. None stays None."""
    if isinstance(text, list):
        return [*map(without_addresses, text)]
    return _ADDRESS.sub(MASK, text) if text and "@" in text else text
