"""A note of either API generation, read into the paper columns."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any

from diagrambank_builder.metadata.fields import decision_of, valid_fields
from diagrambank_builder.sources.base import ListedPaper
from diagrambank_builder.sources.openreview.venues import VenueYear
from diagrambank_release.metadata.addresses import MASK, without_addresses

Note = dict[str, Any]
ID = re.compile(r"[A-Za-z0-9_-]{1,64}")

_KEYS = {
    "title": ("title",),
    "abstract": ("abstract",),
    "authors": ("authors",),
    "author_ids": ("authorids",),
    "tldr": ("TLDR", "TL;DR", "one-sentence_summary"),
    "keywords": ("keywords",),
    "areas": ("primary_area", "Please_choose_the_closest_area_that_your_submission_falls_into"),
    "bibtex": ("_bibtex",),
}
_PAPER_KEYS = {"pdf", "venue", "venueid", "license"}.union(*_KEYS.values())
_NOT_TEXT = re.compile(r"[\x00\ud800-\udfff]")


@dataclass(frozen=True)
class Submission(ListedPaper):
    """Its `version` is where the note says that its PDF is."""

    api: int = 2
    number: int | None = None


def public_paper(raw: Note) -> Note | None:
    """What the public may see of a paper, in one shape for both generations. None for anything else.

    Whoever is logged in also sees what they wrote, review or chair, and that is confidential.
    """
    if not (_is_public(raw) and isinstance(raw.get("id"), str) and ID.fullmatch(raw["id"])):
        return None
    if raw.get("replyto") or raw.get("forum") not in (None, raw["id"]):
        return None
    replies = _as(list, _as(dict, raw.get("details")).get("directReplies"))
    return {
        **{key: raw.get(key) for key in ("id", "number", "license", "cdate", "tcdate", "pdate")},
        "invitations": _invitations(raw),
        "content": {key: value for key, value in _content(raw).items() if key in _PAPER_KEYS},
        "replies": [_reply(reply) for reply in sorted(filter(_is_public, replies), key=_posted)],
    }


def _reply(raw: Note) -> Note:
    short = {key: str(value)[:200] for key, value in _content(raw).items() if _is_short(value)}
    return {"invitations": _invitations(raw), "content": short}


def _is_short(value: Any) -> bool:
    """Scores and decisions, without the reviews' prose, which is most of a listing."""
    return isinstance(value, int | float | str) and (len(str(value)) < 200 or str(value)[0].isdigit())


def _posted(raw: Note) -> tuple[int, str]:
    return _as(int, raw.get("number")), str(raw.get("id"))


def _is_public(raw: Any) -> bool:
    if not isinstance(raw, dict) or raw.get("ddate"):
        return False
    return raw.get("readers") is None or "everyone" in _as(list, raw["readers"])


def _content(raw: Note) -> dict[str, Any]:
    return {
        key: value.get("value") if isinstance(value, dict) else value
        for key, value in _as(dict, raw.get("content")).items()
        if not isinstance(value, dict) or _is_public(value)
    }


def _invitations(raw: Note) -> list[str]:
    names = [raw.get("invitation"), *_as(list, raw.get("invitations"))]
    return [name for name in names if isinstance(name, str)]


def _as(kind: type, value: Any) -> Any:
    return value if isinstance(value, kind) else kind()


def group_of(note: Note) -> str:
    return note["invitations"][0].partition("/-/")[0] if note["invitations"] else ""


def read_note(note: Note, edition: VenueYear) -> Submission:
    """`note` comes from `public_paper`. A field that makes no sense is left out."""
    content, created = note["content"], _day(note["cdate"]) or _day(note["tcdate"])
    dated = (_day(note["pdate"]) or created) if edition.series.rolling else None
    decision, wording = _decision(note, edition)
    checked = valid_fields(
        _described(content)
        | {"decision_text": without_addresses(_text(wording))}
        | {"scores": _scores(note, edition), "cdate": created and created.isoformat()}
    )
    stated = {
        "platform": "OpenReview",
        "platform_id": note["id"],
        "source_url": f"https://openreview.net/forum?id={note['id']}",
        "venue": edition.venue,
        "year": dated.year if dated else edition.year,
        "decision": decision,
        **_license(note, edition),
        **{name: value for name, value in checked.items() if value},
    }
    version = _text(_as(str, content.get("pdf"))) or None
    return Submission(note["id"], stated, version, (), edition.series.api, _as(int, note["number"]) or None)


def _license(note: Note, edition: VenueYear) -> dict[str, str | None]:
    """One that we cannot name is still the paper's, and no other may take its place."""
    # Until February 2024 a journal's form asked for it. A conference's form asks for that of a data set.
    in_form = edition.series.rolling and note["content"].get("license")
    named = {valid_fields({"license": text}).get("license") for text in (note["license"], in_form) if text}
    return {"license": named.pop() if len(named) == 1 else None} if named else {}


def _described(content: dict[str, Any]) -> dict[str, Any]:
    """The columns that the authors filled in."""
    fields = {name: next(filter(None, map(content.get, keys)), None) for name, keys in _KEYS.items()}
    if people := [author for author in _as(list, fields["authors"]) if isinstance(author, dict)]:
        fields["authors"] = [person.get("fullname") for person in people]
        fields["author_ids"] = [person.get("username") for person in people]
    if isinstance(fields["areas"], str):
        fields["areas"] = [fields["areas"]]  # an area's name holds commas
    fields = {name: _text(value) for name, value in fields.items()}
    # `Metadata` takes the addresses out of people's names and ids, where a mask would pass for a name.
    fields |= {name: without_addresses(fields[name]) for name in fields.keys() - {"authors", "author_ids"}}
    if isinstance(fields["keywords"], list):
        fields["keywords"] = [keyword for keyword in fields["keywords"] if keyword != MASK]
    return fields | {"bibtex": None if MASK in str(fields["bibtex"]) else fields["bibtex"]}


def _text(value: Any) -> Any:
    if isinstance(value, list):
        return [text for item in value if isinstance(item, str) and (text := _text(item))]
    return _NOT_TEXT.sub("", _as(str, value)[:100_000]).strip()


def _day(milliseconds: Any) -> date | None:
    sane = isinstance(milliseconds, int | float) and 9e11 < milliseconds < 4e12
    return datetime.fromtimestamp(milliseconds / 1000, UTC).date() if sane else None


def _replies(note: Note, invitation: str) -> list[dict[str, str]]:
    return [
        reply["content"]
        for reply in note["replies"]
        if any(name.endswith(f"/{invitation}") for name in reply["invitations"])
    ]


def _scores(note: Note, edition: VenueYear) -> list[float]:
    scores = []
    for review in _replies(note, edition.series.review):
        numbers = (re.match(r"\s*-?\d{1,3}(\.\d+)?", review.get(key, "")) for key in edition.series.scores)
        if number := next(filter(None, numbers), None):
            scores.append(float(number[0]))
    return scores


def _decision(note: Note, edition: VenueYear) -> tuple[str | None, str]:
    """The decision, and the venue's words for it."""
    listed = _as(str, note["content"].get("venue"))
    letter = next(reversed(_replies(note, edition.series.decision)), {})
    announced = letter.get("decision") or letter.get("recommendation") or ""
    status = _as(str, note["content"].get("venueid"))
    if edition.series.api == 2:
        ended = _meaning(status.removeprefix(edition.group))
        decision = "accepted" if status == edition.group else ended if ended != "accepted" else None
    elif moved := re.search(r"/-/(Withdrawn|Desk_Rejected)_Submission", " ".join(note["invitations"])):
        # Such a note may still say "Poster".
        return _meaning(moved[1]), moved[1].replace("_", " ")
    else:
        # A `venueid` came with the decisions, the same for all. A paper that is still "submitted" then lost.
        decision = _meaning(listed, undecided="rejected" if status else None) or _meaning(announced)
    return decision, announced if decision and _meaning(announced) == decision else listed


def _meaning(wording: str, undecided: str | None = None) -> str | None:
    try:
        return decision_of(wording) or undecided
    except ValueError:
        return "rejected" if "invite to workshop" in wording.lower() else None  # by the main track
