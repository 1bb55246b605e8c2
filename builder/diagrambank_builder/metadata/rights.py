"""The rights notices that reference managers keep, which may say anything."""

import re
from contextlib import suppress

from diagrambank import Row
from diagrambank_builder.extract.front.copyright import read_license
from diagrambank_builder.extract.model import UNVERSIONED
from diagrambank_release.metadata.policy import LicensePolicy
from diagrambank_release.metadata.spdx import spdx_id

RIGHTS = ("copyright", "rights")
_HOLDER = re.compile(r"©|\(c\)|\bcopyright\b|rights reserved", re.IGNORECASE)


def license_in(notice: str) -> str | None:
    """None stands for a licence that is stated but not understood, which `--license` must not replace."""
    with suppress(ValueError):
        return spdx_id(notice)
    if license := read_license([notice]):
        return license
    with suppress(ValueError):
        return f"LicenseRef-{spdx_id(f'{notice} 4.0').removesuffix('-4.0')}{UNVERSIONED}"
    is_reserved = _HOLDER.search(notice) and not re.search(r"creative ?commons|\bcc\b", notice, re.IGNORECASE)
    return spdx_id("all rights reserved") if is_reserved else None


def withholds(fields: Row) -> bool:
    return "license" in fields and not LicensePolicy().permits(fields["license"])


def only_withholding(fields: Row) -> Row:
    return {"license": fields["license"]} if withholds(fields) else {}


def outranking(nearer: Row, farther: Row) -> Row:
    """Whichever of them states it, a licence that withholds the images stands."""
    return farther | nearer | only_withholding(farther) | only_withholding(nearer)
