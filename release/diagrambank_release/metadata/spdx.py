"""Licences as people write them, turned into SPDX ids."""

import re
from functools import cache

from license_expression import get_license_index

_NAMED = {
    r"(cc-)?cc-?(0|zero)(-1\.0|-universal)?": "CC0-1.0",
    r"public-domain|cc-mark-1\.0": "CC-PDM-1.0",
    r"all-rights-reserved|proprietary|copyright(ed)?|closed": "LicenseRef-all-rights-reserved",
    r"arxiv|.*arxiv.*non-?exclusive.*": "LicenseRef-arxiv-nonexclusive",
}
_REWORDINGS = {
    r"^(https?-)?(www\.)?creativecommons\.org-(licenses|publicdomain)|creative-commons": "cc",
    r"^(cc-)?cc-?by": "cc-by",
    r"^attribution": "cc-by",
    r"attribution": "by",
    r"non-?commercial": "nc",
    r"no-?deriv(ative)?s": "nd",
    r"share-?alike": "sa",
    r"-public-(?=licen[cs]e)": "-",
    r"-public-domain-dedication$": "",
    r"-(international|unported|licen[cs]e|legalcode|deed)\b(\.\w+)?": "",
    r"-v?([1-9])(,0|\.0)?(-universal)?$": r"-\1.0",
}
_ASIDE = re.compile(r"\(([^()]*)\)")


def spdx_id(text: str) -> str:
    """`CC BY 4.0`, `cc-by-4.0` and that licence's URL are all `CC-BY-4.0`. Raises ValueError if unsure."""
    if re.fullmatch(r"LicenseRef-[\w.-]+", text):
        return text
    if found := _known(_words(text)):
        return found
    # A name may be given twice, as in "Attribution 4.0 International (CC BY 4.0)", with its version once.
    names = [_words(part) for part in (_ASIDE.sub(" ", text), *_ASIDE.findall(text))]
    named = set(filter(None, map(_known, names)))
    bare = [_known(f"{name}-4.0") for name in names if not _known(name)]
    if all(bare):
        families = {re.sub(r"-\d\.\d$", "", name) for name in (*named, *filter(None, bare))}
        if len(named) > 1 or len(families) > 1:
            raise ValueError(f"{text!r} names different licences: write the one that applies")
        if not named:
            raise ValueError(f"{text!r} names no version: write it like {bare[0]}")
        return named.pop()
    raise ValueError(f"{text!r} is not a known licence: write an SPDX id such as CC-BY-4.0")


def _words(text: str) -> str:
    return "-".join(re.findall(r"(?:[^\W_]|[.,+?])+", text.lower()))


def _known(words: str) -> str | None:
    if words in _spdx_ids():
        return _spdx_ids()[words]
    for pattern, replacement in _REWORDINGS.items():
        words = re.sub(pattern, replacement, words)
    named = (name for pattern, name in _NAMED.items() if re.fullmatch(pattern, words))
    return next(named, None) or _spdx_ids().get(words)


@cache
def _spdx_ids() -> dict[str, str]:
    ids = (entry.get("spdx_license_key") for entry in get_license_index())
    return {name.lower(): name for name in ids if name and not name.startswith("LicenseRef")}
