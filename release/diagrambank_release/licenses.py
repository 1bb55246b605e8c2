"""Licences as people write them, turned into SPDX ids."""

import re
from functools import cache

from license_expression import get_license_index

_NAMED = {
    r"cc-?(0|zero)(-1\.0|-universal)?": "CC0-1.0",
    r"public-domain|cc-mark-1\.0": "CC-PDM-1.0",
    r"all-rights-reserved|proprietary|copyright(ed)?|closed": "LicenseRef-all-rights-reserved",
    r"arxiv|.*arxiv.*non-?exclusive.*": "LicenseRef-arxiv-nonexclusive",
}
_REWORDINGS = {
    r"^(https?-)?(www\.)?creativecommons\.org-(licenses|publicdomain)|creative-commons": "cc",
    r"^ccby": "cc-by",
    r"attribution": "by",
    r"non-?commercial": "nc",
    r"no-?deriv(ative)?s": "nd",
    r"share-?alike": "sa",
    r"-(international|unported|licen[cs]e|legalcode|deed)\b(\.\w+)?": "",
    r"-v?([1-9])(,0|\.0)?(-universal)?$": r"-\1.0",
}


def spdx_id(text: str) -> str:
    """`CC BY 4.0`, `cc-by-4.0` and that licence's URL are all `CC-BY-4.0`. Raises ValueError if unsure."""
    if re.fullmatch(r"LicenseRef-[\w.-]+", text):
        return text
    words = "-".join(re.findall(r"(?:[^\W_]|[.,+?])+", text.lower()))
    if words in _spdx_ids():
        return _spdx_ids()[words]
    for pattern, replacement in _REWORDINGS.items():
        words = re.sub(pattern, replacement, words)
    for pattern, name in _NAMED.items():
        if re.fullmatch(pattern, words):
            return name
    if words in _spdx_ids():
        return _spdx_ids()[words]
    if f"{words}-4.0" in _spdx_ids():
        raise ValueError(f"{text!r} names no version: write it like {_spdx_ids()[f'{words}-4.0']}")
    raise ValueError(f"{text!r} is not a known licence: write an SPDX id such as CC-BY-4.0")


@cache
def _spdx_ids() -> dict[str, str]:
    ids = (entry.get("spdx_license_key") for entry in get_license_index())
    return {name.lower(): name for name in ids if name and not name.startswith("LicenseRef")}
