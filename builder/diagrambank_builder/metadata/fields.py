"""What a source may state about a paper, in the many ways that people write it."""

import ast
import re
import unicodedata
from collections.abc import Callable
from datetime import date, datetime
from typing import Annotated, Any

import dateutil.parser
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from diagrambank_builder.metadata.bib import checked_entry, fields_of
from diagrambank_builder.metadata.rights import RIGHTS, license_in
from diagrambank_builder.metadata.venue_names import is_findings, venue_columns
from diagrambank_common.errors import UserError, explain
from diagrambank_release.metadata.provenance import UNKNOWN
from diagrambank_release.metadata.spdx import spdx_id

ALIASES = {
    **dict.fromkeys(("filename", "file_name", "pdf", "path"), "file"),
    **dict.fromkeys(("url", "link"), "source_url"),
    **dict.fromkeys(("conference", "journal", "booktitle"), "venue"),
    **dict.fromkeys(
        (f"licen{c}e{end}" for c in "cs" for end in ("s", "_type", "_name", "_id", "_url")), "license"
    ),
    "licence": "license",
    "author": "authors",
    "tl_dr": "tldr",
    "arxiv": "arxiv_id",
    "area": "areas",
}
_NO_VALUE = re.compile(r"null|none|nan|#?n/?a|[-–—?]|", re.IGNORECASE)
_PARTICLE = "(?:[a-z]+|Van|Von|De[lnr]?|Della|La|Le|Dos|El|Al)"
_DECISIONS = {
    "withdrawn": "withdraw|retract",
    "rejected": r"reject|\b(un|not )accepted|declin",
    None: r"review|submi(tted|ssion)|pending|undecided|preprint|\b(un|not (yet )?)published",
    "accepted": "accept|oral|poster|spotlight|notable|talk|published",
}


def _items(value: Any) -> Any:
    if not isinstance(value, str):
        return value if isinstance(value, list) else [value]
    if re.fullmatch(r"""\[\s*(['"\d].*)?\]""", value, re.DOTALL):  # as pandas and JSON write a list
        try:
            return list(ast.literal_eval(value))
        except (SyntaxError, TypeError, RecursionError, MemoryError):
            raise ValueError("is not a well-formed list") from None
    separator = r"[;|\n]" if re.search(r"[;|\n]", value) else ","
    return [item.strip() for item in re.split(separator, value) if item.strip()]


def _people(value: Any) -> Any:
    if isinstance(value, str) and not re.search(r"[;|\n]|^\[", value):
        value = _split_names(value)
    names = (re.sub(r"[<(]?\S+@\S+", "", name) if isinstance(name, str) else name for name in _items(value))
    return [_given_name_first(_one_line(name)) if isinstance(name, str) else name for name in names if name]


def _split_names(text: str) -> list[str]:
    parts = re.split(r",? (?:and|&) ", text)
    if len(parts) > 1 and all(re.fullmatch(r"[^,]+, *\S+", part) for part in parts):  # as BibTeX has them
        return parts
    return [name for part in parts for name in _split_commas(part)]


def _is_one_person(family: str, given: str) -> bool:
    """`Lee, Ann`, `van Wu, Bo` and `Díaz Ruiz, A.` are. `Ann Lee, Bo Wu` and `Ann Lee, Mausam` are not."""
    return bool(
        re.fullmatch(rf"({_PARTICLE} )*\S+", family) or re.fullmatch(r"(\w\.[ -]?)+|[JS]r\.?|II+", given)
    )


def _split_commas(text: str) -> list[str]:
    parts = _items(text)
    pairs = list(zip(parts[::2], parts[1::2], strict=False))
    if len(parts) % 2 == 0 and all(_is_one_person(*pair) for pair in pairs):
        return [", ".join(pair) for pair in pairs]
    return parts


def _given_name_first(name: str) -> str:
    family, _, given = name.partition(",")
    swapped = name if "," in given or re.match(r" *(Jr|Sr|II+|Inc)\b", given) else f"{given} {family}"
    return " ".join(swapped.split())


def _one_line(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", unicodedata.normalize("NFC", value)).split())


def _year(value: Any) -> Any:
    years = re.findall(
        r"(?<!\d)(?:19|20)\d\d(?!\d)", re.sub(r"^(\d)[,.' \xa0\u202f](\d{3}\b)", r"\1\2", str(value))
    )
    if len(set(years)) != 1:
        raise ValueError(f"{value!r} is not a year: write it like 2024")
    return years[0]


def _date(value: Any) -> Any:
    text = str(value)
    orders = [False] if re.match(r"\d{4}", text) else [False, True]
    try:
        readings = {dateutil.parser.parse(text, default=datetime.min, dayfirst=o).date() for o in orders}
    except OverflowError:  # such as OpenReview's milliseconds
        raise ValueError(f"{text!r} is not a date: write it like 2024-01-31") from None
    if len(readings) > 1:
        raise ValueError(f"{text!r} could be either day first or month first: write it like 2024-01-31")
    return readings.pop()


def _scores(value: Any) -> Any:
    if re.fullmatch(r"\d+,\d+", str(value)):
        raise ValueError(f"{value!r} could be one score or two: write it like 6.5, or like 6; 5")
    return [item.replace(",", ".") if isinstance(item, str) else item for item in _items(value)]


def _matching(pattern: str, example: str) -> Callable[[Any], str]:
    def extract(value: Any) -> str:
        if match := re.fullmatch(pattern, str(value), re.IGNORECASE):
            return match[1]
        raise ValueError(f"{value!r} is not written like {example}")

    return extract


def _read_with(parse: Callable[[Any], Any]) -> BeforeValidator:
    return BeforeValidator(lambda value: None if value is None else parse(value))


_ARXIV = r"(?:arxiv: ?|.*arxiv\.org/\w+/)?(\d{4}\.\d{4,5}|[a-z.-]+/\d{7})(?:v\d+)?(?:\.pdf)?"
Text = Annotated[str | None, _read_with(_one_line)]
Items = Annotated[list[str] | None, _read_with(_items)]
Id = Annotated[str | None, _read_with(_matching(r"([!-~]{1,120})", "one word of plain letters and digits"))]


class Metadata(BaseModel):
    """A field that is not set is read from the PDF. One that is set to None is known to be unknown."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, str_max_length=100_000)

    paper_id: Id = None
    title: Text = None
    abstract: Text = None
    authors: Annotated[list[str] | None, _read_with(_people)] = None
    author_ids: Annotated[
        list[str] | None, _read_with(lambda v: [i for i in _items(v) if "@" not in str(i)])
    ] = None
    venue: Text = None
    year: Annotated[int | None, _read_with(_year)] = None
    decision: Annotated[str | None, _read_with(lambda text: decision_of(str(text)))] = None
    decision_text: Text = None
    tldr: Text = None
    keywords: Items = None
    areas: Items = None
    scores: Annotated[list[Annotated[float, Field(allow_inf_nan=False)]] | None, _read_with(_scores)] = None
    cdate: Annotated[date | None, _read_with(_date)] = None
    platform: Text = None
    platform_id: Id = None
    doi: Annotated[
        str | None, _read_with(_matching(r"(?:doi: ?|.*doi\.org/)?(10\.\d+/\S{1,110})", "10.1000/xyz"))
    ] = None
    arxiv_id: Annotated[str | None, _read_with(_matching(_ARXIV, "arXiv:2401.01234"))] = None
    bibtex: Annotated[str | None, _read_with(lambda text: checked_entry(str(text)))] = None
    source_url: Annotated[
        str | None, _read_with(_matching(r"(https?://\S+)", "https://example.org/paper"))
    ] = None
    license: Annotated[str | None, _read_with(lambda text: spdx_id(str(text)))] = None


def decision_of(wording: str) -> str | None:
    for decision, words in _DECISIONS.items():
        if re.search(words, wording, re.IGNORECASE):
            return decision
    raise ValueError(f"{wording!r} is not a decision: write accepted, rejected, withdrawn or {UNKNOWN}")


def valid_fields(fields: dict[str, Any]) -> dict[str, Any]:
    """The fields that make sense, for sources that the user cannot correct."""
    filled = {name: value for name, value in fields.items() if value}
    try:
        return Metadata.model_validate(filled).model_dump(exclude_unset=True)
    except ValidationError as error:
        faulty = {fault["loc"][0] for fault in error.errors()}
        return valid_fields({name: value for name, value in filled.items() if name not in faulty})


def rights_notice(cells: dict[str, Any]) -> str | None:
    fields = fields_of(str(cells.get("bibtex") or "")) | cells
    notices = (str(fields.get(name, "")).strip() for name in (*RIGHTS, "license", "licence"))
    return next((notice for notice in notices if not _NO_VALUE.fullmatch(notice)), None)


def parse_metadata(cells: dict[str, Any], where: str) -> dict[str, Any]:
    """The paper columns that these cells state, as a release holds them."""
    stated = {}
    for name, value in cells.items():
        value = value.strip() if isinstance(value, str) else value
        if name in Metadata.model_fields and not _NO_VALUE.fullmatch(str(value)) and value != []:
            stated[name] = None if str(value).lower() == UNKNOWN else value
    if isinstance(stated.get("venue"), str):
        venue = str(stated.pop("venue"))
        stated = venue_columns(venue) | stated
        if is_findings(venue) and re.fullmatch("accept(ed)?", str(stated.get("decision", "accept")), re.I):
            stated = {"decision": "accepted", "decision_text": "Findings"} | stated  # as the Anthology has it
    if "license" not in stated and (notice := rights_notice(cells)):
        stated["license"] = license_in(notice)
    if stated.get("decision"):
        stated.setdefault("decision_text", stated["decision"])
    try:
        return Metadata.model_validate(stated).model_dump(exclude_unset=True)
    except ValidationError as error:
        raise UserError(f"{where}: {explain(error)}") from None
