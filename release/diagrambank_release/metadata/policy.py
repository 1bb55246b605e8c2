"""Which licences let an image be published, and what a row loses otherwise."""

import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict

from diagrambank import COLUMNS, QUOTATION, SAFE
from diagrambank_release.metadata.spdx import spdx_id

# The columns that the gate may empty, and those of them that every kind of shard has.
GATED = tuple(column.name for column in COLUMNS if column.link_only != SAFE)
GATED_LIGHT = tuple(column.name for column in COLUMNS if column.name in GATED and not column.shards)
_QUOTATIONS = tuple(column.name for column in COLUMNS if column.link_only == QUOTATION)
_ALWAYS = tuple(name for name in GATED if name not in _QUOTATIONS)
_OPEN = re.compile(r"CC0-1\.0|CC-PD(M-1\.0|DC)|CC-BY(-SA)?-\d\.\d(-[A-Z]+)?|MIT|Apache-2\.0|BSD-[23]-Clause")


class LicensePolicy(BaseModel):
    """A recipe's `[licenses]` table."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    allow: tuple[Annotated[str, AfterValidator(spdx_id)], ...] = ()
    quotations: bool = True

    def permits(self, license: str | None) -> bool:
        return license is not None and (license in self.allow or bool(_OPEN.fullmatch(license)))

    def withheld(self) -> tuple[str, ...]:
        """The columns that are null on a link-only row."""
        return _ALWAYS if self.quotations else (*_ALWAYS, *_QUOTATIONS)
