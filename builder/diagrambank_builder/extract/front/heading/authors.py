"""Read the authors from the lines between a title and its abstract."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from diagrambank_builder.extract.front.heading.abstract import reads_as_sentence
from diagrambank_builder.extract.front.heading.names import (
    Reading,
    in_title_case,
    is_in_capitals,
    letters,
    read_names,
)
from diagrambank_builder.extract.front.heading.spans import RAISED
from diagrambank_builder.extract.pdf.page import Line
from diagrambank_builder.extract.text.words import tidy

_MOST_LINES = 400  # a page of names, each with an address, has fewer
_MARKED_AHEAD = re.compile(r"\u2063[^\u2063]*\u2063 ?[^\W\d_]|[\d*∗†‡§¶♠♣♡♢♦♥]+ ?[A-Z]")
_MARKED_AFTER = re.compile(r"[^\W\d_],? ?[\u2063*∗†‡]")
_MARKED_LAST = re.compile(r"[\u2063*∗†‡](?:,? and|[,.])?$")
_GOES_ON = re.compile(r"(?:[,&·•]|\band)(?: ?\u2063[^\u2063]*\u2063)*$")
_BY = re.compile(r"(?:\w+ )?(?:by|von|par)|authors?:?", re.IGNORECASE)
_OTHER_PEOPLE = re.compile(
    r"committee|advis[oe]r|supervis|examiner|approved|gutachter|betreuer|\bjury|directeur"
    r"|\bedit(?:or|ed)|reviewed|communicated|to cite|citation|thesis|dissertation",
    re.IGNORECASE,
)
_TEAM = re.compile(r"(?:[\w.]+[ -]){0,4}(?:Team|Collaboration|Consortium|\w*AI)")
_FIELD = re.compile(r"[\w ]+: ?[A-Z-]*\d")  # "Contract Number: 123"
_DOMAIN = re.compile(r"@ ?([\w.-]+)")


@dataclass
class _Entry:
    line: Line
    reading: Reading


def is_anonymous(lines: list[Line]) -> bool:
    return any("anonymous" in line.text.lower() for line in lines)


def read_authors(lines: list[Line], stated: str = "", prose: str = "") -> list[str]:
    """`stated` is the file's own list of authors, and `prose` some of the paper's text."""
    if is_anonymous(lines):
        return []
    drawn = {(line.x0, line.base): index for index, line in enumerate(lines)}
    lines = _whole_lines(lines[:_MOST_LINES])
    start = next((i + 1 for i, line in enumerate(lines) if _BY.fullmatch(line.text)), 0)
    entries = [_Entry(line, read_names(line.text)) for line in lines[start:]]
    kept = _name_lines(entries, prose)
    if _is_stacked(kept):
        kept.sort(key=lambda entry: drawn[entry.line.x0, entry.line.base])
    names = _joined(kept)
    # The file's list settles how the names are split and spelt, if all are printed and it leaves none out.
    listed = read_names(stated).full_names
    printed = letters("".join(RAISED.sub("", line.text) for line in lines))
    if len(listed) > len(names) and all(letters(name) in printed for name in listed):
        names = listed if all(letters(name) in letters("".join(listed)) for name in names) else names
    return list(dict.fromkeys(map(in_title_case, names))) or _team(lines)


def _whole_lines(lines: list[Line]) -> list[Line]:
    """In reading order, and mended where an icon or a mark cut a list of names in two."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.base):
        if rows and line.base - rows[-1][0].base < 0.35 * line.size:
            rows[-1].append(line)
        else:
            rows.append([line])
    whole: list[Line] = []
    for row in rows:
        for index, line in enumerate(sorted(row, key=lambda line: line.x0)):
            last = whole[-1] if index else None
            if last and line.x0 - last.x1 < 2.5 * last.size and _is_rest_of(last, line):
                gap = " " if line.text[0].isalpha() and last.text[-1].isalpha() else ", "
                whole[-1] = replace(last, text=last.text + gap + line.text, x1=line.x1)
            else:
                whole.append(line)
    return whole


def _is_rest_of(last: Line, line: Line) -> bool:
    if abs(line.size - last.size) > 0.15 * last.size:
        return False
    is_one_word = " " not in re.split(r"[,\u2063]", last.text)[-1].strip() and last.text[-1].isalpha()
    is_stray_mark = (
        line.text[0] == "\u2063" and last.text[-1].isalpha() and line.x0 - last.x1 < 1.2 * last.size
    )
    return bool(
        re.match(r"(?:\u2063[^\u2063]*\u2063)* ?[,(·•]", line.text)
        or _GOES_ON.search(last.text)
        or is_stray_mark
        or (is_one_word and line.x0 - last.x1 < 1.2 * last.size)
    )


def _name_lines(entries: list[_Entry], prose: str) -> list[_Entry]:
    """The first line with a name, and those after it that are set like it and are not affiliations."""
    kept: list[_Entry] = []
    others: list[Line] = []
    sentences = 0
    for before, entry in pairwise([*entries[:1], *entries]):
        line, reading = entry.line, entry.reading
        if kept and line.base - before.line.base > 5 * kept[0].line.size:
            break
        if (
            kept
            and _OTHER_PEOPLE.search(line.text)
            and not reading.full_names
            and line.shares_x(kept[0].line)
        ):
            break
        if not kept:
            sentences += len(line.text) > 70 and reads_as_sentence(line)
            if sentences > 2:
                break  # the text has begun
            if reading.full_names and not (_is_plain_words(reading, prose) or _FIELD.match(line.text)):
                kept.append(entry)
        elif _is_set_alike(entry, kept):
            on_first_row = abs(line.base - kept[0].line.base) < 0.5 * line.size
            if (reading.full_names or _ends_name(entry, kept[-1])) and (
                on_first_row
                or not (
                    any(_hangs_from(line, other) for other in others)
                    or _is_plain_words(reading, prose)
                    or _is_affiliation(entry, kept, entries)
                )
            ):
                kept.append(entry)
            elif len(line.text) > 3:
                others.append(line)
    return kept


def _is_stacked(kept: list[_Entry]) -> bool:
    """Whether names stand in columns, of which only some have a second author under the first."""
    tops = [entry.line for entry in kept if abs(entry.line.base - kept[0].line.base) < 0.3 * entry.line.size]
    return 0 < sum(any(_hangs_from(entry.line, top) for entry in kept) for top in tops) < len(tops)


def _is_set_alike(entry: _Entry, kept: list[_Entry]) -> bool:
    """A list's second line may lose its bold type."""
    line, model, last = entry.line, kept[0].line, kept[-1].line
    if abs(line.size - model.size) > 0.06 * model.size:
        return False
    if line.font in (model.font, last.font):
        return True
    goes_on = _GOES_ON.search(last.text) or (
        _MARKED_AFTER.search(line.text) and len(entry.reading.full_names) > 1
    )
    beside = abs(line.base - last.base) < 0.3 * line.size
    return entry.reading.only_names and bool(beside or (goes_on and _hangs_from(line, last, 1.8)))


def _is_affiliation(entry: _Entry, kept: list[_Entry], entries: list[_Entry]) -> bool:
    """Whether a later line that reads like names is a place or an employer."""
    line, reading, first = entry.line, entry.reading, kept[0]
    if all(
        e.reading.full_names and is_in_capitals(e.reading.full_names[0]) and not e.reading.only_names
        for e in (first, entry)
    ):
        return False  # each line is "ADA BYRON, Acme Widgets, Spain"
    if reading.is_address or (_MARKED_AHEAD.match(line.text) and not _MARKED_AHEAD.match(first.line.text)):
        return not (_MARKED_LAST.search(line.text) and reading.only_names and len(reading.full_names) > 1)
    above = next((k for k in reversed(kept) if _hangs_from(line, k.line, 1.6)), None)
    if (
        not above
        or _GOES_ON.search(above.line.text)
        or re.match("and |& ", line.text)
        or _ends_name(entry, above)
    ):
        return False
    if _has_acronym(reading) and not _has_acronym(first.reading):
        return True
    if len(reading.full_names) > 1 or _MARKED_AFTER.search(line.text):
        return False
    texts = [e.line.text for e in entries]
    domains = {
        part for text in texts for domain in _DOMAIN.findall(text) for part in re.split("[.-]", domain)
    }
    beside = [e for e in entries if e is not entry and abs(e.line.base - line.base) < 0.3 * line.size]
    under = [e.line.text for e in entries if _hangs_from(e.line, line, 1.6)]
    return (
        (above.reading.only_names and (not reading.only_names or len(reading.names) > 1))
        or any(word.lower() in domains for word in reading.full_names[0].split() if len(word) > 3)
        or any(e.line.font == line.font and not e.reading.names for e in beside)
        or (len(above.reading.names) == 1 and any("@" in text and "," not in text for text in under))
    )


def _has_acronym(reading: Reading) -> bool:
    """As "ETH Zurich" and "UC Berkeley" have, where no other name stands with them."""
    return all(re.match(r"[A-Z]{2,} |.* [A-Z]{3,}$", name) for name in reading.full_names)


def _is_plain_words(reading: Reading, prose: str) -> bool:
    """A subtitle or a subject, whose words the paper also writes without capitals."""
    words = [word for name in reading.names for word in name.lower().split()]
    return len(words) > 1 and max(map(len, words)) > 5 and all(f" {word} " in prose for word in words)


def _hangs_from(line: Line, over: Line, leading: float = 1.4) -> bool:
    """An address goes on under its first line, and a town looks much like a name."""
    return line.shares_x(over) and 0.5 * line.size < line.base - over.base < leading * line.size


def _ends_name(entry: _Entry, above: _Entry) -> bool:
    """Whether a line opens with the rest of the last name of the list above it."""
    before, after = above.reading, entry.reading
    if not (len(before.names) > 1 and after.names and after.only_names and before.only_names):
        return False
    if not above.line.text.endswith((*".-", before.names[-1][-1])) or not _hangs_from(
        entry.line, above.line, 2
    ):
        return False
    is_half = before.names[-1] not in before.full_names or before.names[-1].endswith((".", "-"))
    in_list = len(after.names) > 1 or _MARKED_AFTER.search(entry.line.text)
    return is_half or bool(after.names[0] not in after.full_names and in_list)


def _joined(kept: list[_Entry]) -> list[str]:
    names: list[str] = []
    for index, entry in enumerate(kept):
        # One word is a name among names, and a place in an address: "Ada Byron, CNRS, France".
        found = entry.reading.names if entry.reading.only_names else entry.reading.full_names
        if index and _ends_name(entry, kept[index - 1]):
            half = names.pop()
            found = [half + ("" if half.endswith("-") else " ") + found[0], *found[1:]]
        names += found
    return names


def _team(lines: list[Line]) -> list[str]:
    """A report may be signed by a team or a company alone."""
    signed = tidy(RAISED.sub("", lines[0].text)).partition(",")[0].strip(" *∗") if lines else ""
    return [signed] if _TEAM.fullmatch(signed) else []
