"""The one place that decides whether a figure's image may be published."""

import re
from collections.abc import Iterable
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict
from slugify import slugify

from diagrambank import Row
from diagrambank_release.licenses import spdx_id

# Figures that stay in a release without their image, and why.
RESTRICTIONS = {
    "taken_down": "it was taken down",
    "unknown_license": "the paper's licence is not known",
    "license_terms": "the paper's licence does not allow it",
    "reproduced": "the caption credits the figure to another source",
    "repeats_restricted": "it repeats a figure of other authors that may not be published",
}

QUOTED = ("figure_caption", "figure_context", "figure_text")

_OPEN = re.compile(r"CC0-1\.0|CC-PD(M-1\.0|DC)|CC-BY(-SA)?-\d\.\d(-[A-Z]+)?|MIT|Apache-2\.0|BSD-[23]-Clause")

# What follows "from" when it names a work, as in "[3]", "Lee et al." or a link, and not "the posterior".
_A_SOURCE = (
    r"(?-i:[\[(]|[A-Z]|\d+\b|https?:|www\.|[^.;]{0,60}(\[\d|et al|\(\d{4}|, \d{4}|paper|book|website))"
)
REPRODUCED = re.compile(
    "|".join(
        [
            r"\b(reproduced|reprinted|redrawn|republished)( \w+){0,2} (from|with|by|after|under|courtesy)\b",
            r"\b(adapted|adopted|borrowed|copied|modified|excerpted|sourced|taken)( \w+ly| with \w+)? from:? "
            + _A_SOURCE,
            r"(^|[.:(,] ?|\b(the|this) )(figure|fig\.|image|illustration|diagram|picture|photo|schematic)s?"
            rf"( (is|was|are|comes|originally))* (from|by):? {_A_SOURCE}",
            r"[.,(] ?from (\[\d|[^.;]{0,40}(et al|\(\d{4}))",
            r"\b(with|by) (the |kind |written )?permission\b|\bcourtesy\b|\bcredits?:",
            r"\bfigure from (\[\d|\(?(?-i:[A-Z]))",
            r"\b(image|figure|photo|picture) (credits?\b|sources?:)|[.(] ?sources?:",
            r"(©|\bcopyright\b) ?(\d{4}|by\b|(?-i:[A-Z]))",
        ]
    ),
    re.IGNORECASE,
)


class LicensePolicy(BaseModel):
    """A recipe's `[licenses]` table."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    allow: tuple[Annotated[str, AfterValidator(spdx_id)], ...] = ()
    quotations: bool = True

    def permits(self, license: str | None) -> bool:
        return license is not None and (license in self.allow or bool(_OPEN.fullmatch(license)))

    def withheld(self) -> tuple[str, ...]:
        """The columns that are null on a link-only row."""
        return ("image", "figure_text", *(() if self.quotations else ("figure_caption", "figure_context")))


def restriction(row: Row, twins: Iterable[Row], policy: LicensePolicy) -> str | None:
    """Why the image may not be published, given the figures that are near-identical to it."""
    if own := _own_restriction(row, policy):
        return own
    if any(_may_repeat(row, twin, policy) for twin in twins):
        return "repeats_restricted"
    return None


def _own_restriction(row: Row, policy: LicensePolicy) -> str | None:
    if row["taken_down"]:
        return "taken_down"
    if not policy.permits(row["license"]):
        return "license_terms" if row["license"] else "unknown_license"
    return "reproduced" if row["reproduced"] else None


def _may_repeat(row: Row, twin: Row, policy: LicensePolicy) -> bool:
    if not _own_restriction(twin, policy):
        return False
    if row["year"] and twin["year"] and twin["year"] > row["year"]:
        return False  # the twin is the copy
    return twin["reproduced"] or _people(row).isdisjoint(_people(twin))


def _people(row: Row) -> set[str]:
    return {slugify(name) or name for name in row["authors"] or () if "anonym" not in name.lower()}
