"""One name for each venue, however it is written. The well-known ones are in `venues.toml`."""

import re
import tomllib
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from diagrambank_builder.extract.front.venue.years import DAYS, MONTH

MEETING = re.compile(
    r"\b(?:conference|conf\.|symposium|workshops?|meeting|congress|colloquium|proceedings|proc\."
    r"|findings of)",
    re.IGNORECASE,
)
_SMALL_WORDS = frozenset(["a", "an", "and", "at", "for", "from", "in", "of", "on", "the", "to", "with"])
_WORD = re.compile(r"[^\W_]+")
_ORDINAL = (
    r"\d+ ?(?:st|nd|rd|th)|(?:(?:twenty|thirty|forty|fifty|sixty)[ -]?)?(?:first|second|third"
    r"|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf"
    r"|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six)tie)th)"
)
# What parts a meeting's name from the words around it.
_BREAK = re.compile(
    rf"[,:;()\[\]|•–—]|\.(?: |$)| - |\b(?:{_ORDINAL}|\d+|workshops|vol(?:ume)?|companion"
    r"|(?:(?:datasets and benchmarks|position paper|industry|main) )?track)\b"
)
_NO_DIFFERENCE = re.compile(
    r"\b(?:proceedings|proc|ieee|acm|cvf|usenix|international|intl?|annual"
    r"|sig(?!graph asia)[a-z]{2,7}(?<!signal)(?<!signals))\b\.?"
)
_ACRONYM = r"[A-Z][A-Za-z&]*[A-Z][A-Za-z\d]*?(?:[-/][A-Z][A-Za-z]+)*"
_OWN_ACRONYM = re.compile(rf"\((?:IEEE |ACM )?({_ACRONYM})(?:[ -]?[’']?\d{{2,4}})?\)")
_OPENING_ACRONYM = re.compile(rf"({_ACRONYM}) ?[’']\d\d: ")  # "WOOL '10: Proceedings of…"
# As in "ASME 2023 Heat Conference".
_INNER_YEAR = re.compile(r"(?<=[A-Z]{2}) (?:19|20)\d\d(?= [A-Z][a-z]+ [A-Za-z])")
_SPELT_OUT = re.compile(
    rf"(?i:(?:in )?(?:proceedings of|proc\.(?: of)?) )?(?i:the )?(?:(?i:{_ORDINAL}|\d{{4}}) )*"
    rf"(.+?)(?:,? \(?(?:19|20)\d\d\b.*| [A-Z]{{3,}}-?20\d\d\b.*|,? {DAYS}.*|,? {MONTH} \d.*"
    r"|, (?:pages|pp|vol).*|,(?![^,.\d]{1,50} and ).*|[.(].*)?"
)


@dataclass(frozen=True)
class _Catalogue:
    short: dict[str, str]  # meetings' acronyms, in lower case
    topics: dict[str, str]  # meetings' full names, without what makes no difference
    journals: dict[str, str]  # without spaces
    by_initials: dict[str, list[tuple[list[str], str]]]  # journals' words


def known_journal(written: str) -> str | None:
    """The journal that the whole of `written` names, in full or with each word cut short."""
    words = _journal_words(written)
    if name := _catalogue().journals.get("".join(words)):
        return name
    alike = _catalogue().by_initials.get("".join(word[0] for word in words), []) if len(words) > 1 else []
    found = {name for full, name in alike if all(map(str.startswith, full, words))}
    return found.pop() if len(found) == 1 else None


def journal_name(written: str) -> str:
    return known_journal(written) or _without_capitals(written)


def known_acronym(written: str) -> str | None:
    """`NIPS` is NeurIPS. A joint meeting such as `EMNLP-IJCNLP` goes by the first that is known."""
    parts = [written, *re.split("[-/]", written)] if written.isupper() else [written]
    return next(filter(None, (_catalogue().short.get(part.lower()) for part in parts)), None)


def known_meeting(written: str) -> str | None:
    """The well-known meeting that is named somewhere in `written`. Its workshops are another venue."""
    name = spelt_out_meeting(written) or _by_acronym(written)
    is_workshop = "workshop" in written.lower() and not (name and _is_workshop(name))
    return f"{name} Workshop" if name and is_workshop else name


def meeting_name(written: str) -> str | None:
    """A meeting that is not well known goes by its own acronym, or else by its name without the edition."""
    own = _OWN_ACRONYM.search(written) or _OPENING_ACRONYM.match(written)
    if own and not spelt_out_meeting(written) and not _by_acronym(written[: own.end()]):
        return own[1]
    if known := known_meeting(written):
        return known
    name = _SPELT_OUT.fullmatch(_INNER_YEAR.sub("", written))
    return _without_capitals(name[1].strip()) if name and MEETING.search(name[1]) else None


def spelt_out_meeting(written: str) -> str | None:
    """A name must match from one break to another: "Computer Vision Theory" is not "Computer Vision"."""
    parts = [topic for part in _BREAK.split(_unabridged(written)) if (topic := _topic(part))][:12]
    spans = (" ".join(parts[start : start + n]) for start in range(len(parts)) for n in (4, 3, 2, 1))
    return next(filter(None, map(_catalogue().topics.get, spans)), None)


def _by_acronym(written: str) -> str | None:
    words = re.findall(r"(SIGGRAPH Asia|\b[A-Z3][A-Za-z&]+)(?=((?:-[A-Z]+)?[ ’'-]+\d\d)?)", written)
    for word, _ in sorted(words, key=lambda found: not found[1]):  # first, those that a year follows
        name = _catalogue().short.get(word.lower())
        # In a line of capitals, FAST and MICRO may be plain words.
        if name and (word == name or word.isupper()) and not (written.isupper() and written.count(" ") > 4):
            return name
    return None


def _is_workshop(name: str) -> bool:
    return any(known == name and "workshop" in topic for topic, known in _catalogue().topics.items())


def _unabridged(written: str) -> str:
    text = written.lower().replace("conf.", "conference").replace("symp.", "symposium")
    return _NO_DIFFERENCE.sub(" ", text)


def _topic(text: str) -> str:
    return " ".join(word for word in _WORD.findall(text) if word not in _SMALL_WORDS)


def _journal_words(name: str) -> list[str]:
    words = _WORD.findall(name.lower())
    return [word for word in words[:-1] if word not in _SMALL_WORDS] + words[-1:]  # "Physical Review A"


def _without_capitals(name: str) -> str:
    if not name.isupper() or " " not in name:
        return name
    words = [word.lower() if word.lower() in _SMALL_WORDS - {"a"} else word.title() for word in name.split()]
    cased = re.sub(r"\b(?:Ieee|Acm|Siam|Bmc|Iet|Acs|Ai)\b", lambda match: match[0].upper(), " ".join(words))
    return cased[0].upper() + cased[1:]


@cache
def _catalogue() -> _Catalogue:
    listed = tomllib.loads(files(__package__).joinpath("venues.toml").read_text(encoding="utf-8"))
    catalogue = _Catalogue({}, {}, {}, defaultdict(list))
    for name, others in listed["meetings"].items():
        for other in (name, *others):
            if other.count(" ") < 2:
                catalogue.short[other.lower()] = name
            if other != name and " " in other and " " in (topic := _topic(_unabridged(other))):
                catalogue.topics[topic] = name
                if (bare := topic.removeprefix("conference ")).count(" ") > 1:
                    catalogue.topics.setdefault(bare, name)
    for name, others in (dict.fromkeys(listed["journals"], ()) | listed["journals_with_other_names"]).items():
        for words in map(_journal_words, (name, *others)):
            catalogue.journals["".join(words)] = name
            catalogue.by_initials["".join(word[0] for word in words)].append((words, name))
    return catalogue
