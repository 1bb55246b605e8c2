"""Tell people's names from the affiliations, marks and addresses in one line of a byline."""

import re
import unicodedata
from dataclasses import dataclass

from diagrambank_builder.extract.front.heading.spans import RAISED
from diagrambank_builder.extract.text.words import tidy

INSTITUTION = re.compile(
    r"\buniv(?:ersi|\b)|institu|istitut|\b(?:school|college|department|dept|d[ée]partement|dipartimento"
    r"|facult\w+|fakult\w+|hochschule|[ée]cole|academy|cent(?:er|re|ro|rum)|labs?|laborat\w+|research"
    r"|inc|ltd|llc|gmbh|corp|corporation|company|group|division|tech|technolog\w+|sciences?|engineering"
    r"|comput(?:er|ing)|informati\w+|intelligence|robotics|mathematics|physics|statistics|systems|networks"
    r"|hospital|clinic|foundation|pol[iy]te[ck]\w+|observator\w+"
    r"|google|deepmind|microsoft|amazon|nvidia|facebook|meta|openai|anthropic|apple|adobe|intel|huawei"
    r"|tencent|alibaba|baidu|bytedance|samsung|yahoo|inria|carnegie mellon|johns hopkins|max planck)\b"
    r"|大学|学院|研究|实验室|公司|대학|университет|институт",
    re.IGNORECASE,
)
_PLACE = re.compile(
    r"\b(?:USA|U\.S\.A|UK|United (?:States|Kingdom|Arab)|China|Hong Kong|Singapore|(?:South |of )Korea"
    r"|Japan|Taiwan|Germany|Italy|Spain|Switzerland|Netherlands|Belgium|Austria|Sweden|Denmark|Norway"
    r"|Finland|Poland|Russia|Canada|Australia|New Zealand|Brazil"
    r"|New York|Los Angeles|San (?:Francisco|Diego|Jose)|Tel Aviv|Street|Avenue|Road|Campus)\b"
    r"|(?:^|(?<=, ))(?:France|India|Israel|Korea|Iran|Turkey|Greece|Portugal|Ireland|[A-Z]{2}(?: \d{5})?)\.?$"
)
_OTHER_WORDS = re.compile(
    r"\b(?:equal|contribut\w+|correspond\w+|author\w*|affiliations?|address|e-?mail|abstract|project|thesis"
    r"|dissertation|committee|program(?:me)?|degree|(?:master|bachelor|doctor)(?:['’]?s| of)|paper|article"
    r"|report|preprint|draft|version|submi(?:ssion|tted)|received|accepted|editor|edited|reviewed|published"
    r"|conference|workshop|journal|proceedings|supplementary|homepage|website|github"
    r"|january|february|september|october|november|december)\b"
    r"|\b(?:march|april|may|june|july|august),? \d",
    re.IGNORECASE,
)
_AI = re.compile(r"\bAI\b")  # "Ai" is a name, and so is "AI" among names in capitals
_HONOURS = re.compile(
    r"(?i:(?:(?:Graduate|Student|Senior|Life|Associate) ?)*(?:Member|Fellow),? ?)(?:IEEE|ACM|OSA)"
    r"|\([^()]*\)|^[^(]*\)"
    r"|\b(?:Ph\.? ?D|M\.?Sc|Dr|Prof(?:essor)?|Mrs?|Ms|Sir|Dipl\.-\w+)\b\.?"
    r"|(?<=,) ?(?:MD|M\.D\.|MS|MPH|BS|[JS]r\.?)(?=,|$)"
    r"|^(?i:by|par|(?:presented|submitted|vorgelegt) (?:by|von)|authors?:)(?: |$)|^\d(?:st|nd|rd|th) "
    r"|(?:Senior |Student |Life )*(?:Member|Fellow)\b|\bIEEE\b|\biD\b"
)
_BETWEEN = re.compile(r"\b(?:and|AND|und|et|и)\b|[^\w\s.'’‐-]|[\d_]")
_ADDRESS = re.compile(r"[{\[].*|\S*@\S*|https?:\S*|www\.\S*")
_PARTICLE = re.compile(
    r"(?:v[ao]n|de[lnrs]?|della|d[aiou]s?|dos|l[aeo]s?|[ae]l|bin|ben|te[nr]?|zu|[yie])$|d['’]|[ae]l-"
)
_ONE_WORD = re.compile(r"(?![JS]n?r$)[^\W\d_]{2,}(?:[-‐][^\W\d_]+)?")
_EAST_ASIAN = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af ]+")


@dataclass
class Reading:
    names: list[str]  # of which the first and last may be halves, where a name runs over a line's end
    only_names: bool
    is_address: bool

    @property
    def full_names(self) -> list[str]:
        return [name for name in self.names if " " in name or _EAST_ASIAN.fullmatch(name)]


def read_names(line: str) -> Reading:
    """Each clause is read up to its affiliation: "Ada Byron, University of London; Lin Wu, MIT"."""
    text = RAISED.sub(",", line)
    text = unicodedata.normalize(
        "NFKC", tidy(re.sub(r"(?<=[^\s.])\s{2,}(?=\S+ +\S)|[\x00-\x08\ufffd]", ",", text))
    )
    reading = Reading(
        [], only_names=True, is_address=bool(_PLACE.search(text) and not INSTITUTION.search(text))
    )
    for clause in _ADDRESS.sub(",", _HONOURS.sub(",", text)).split(";"):
        if _OTHER_WORDS.match(clause.strip()):
            reading.only_names = False
            break
        for part in map(str.strip, _BETWEEN.split(clause)):
            follows_capitals = reading.full_names and all(map(is_in_capitals, reading.names))
            if _is_other(part) or (follows_capitals and re.search("[a-z]{3}", part)):
                reading.only_names = False
                break
            names = _names_in(part) or ([part] if reading.full_names and _is_miswritten(part, line) else [])
            reading.names += names
            reading.only_names &= bool(names) or len(part) <= 3
    return reading


def _is_other(part: str) -> bool:
    is_place = (len(part) > 2 or part == "UK") and _PLACE.search(part)
    is_company = _AI.search(part) and not part.isupper()
    return bool(is_place or is_company or INSTITUTION.search(part) or _OTHER_WORDS.search(part))


def _is_miswritten(part: str, line: str) -> bool:
    """A family name without its capital, which an affiliation's mark shows to be a name."""
    return bool(re.fullmatch(r"[A-Z][a-z]+ [a-z]{2,}", part)) and f"{part}\u2063" in line


def _names_in(part: str) -> list[str]:
    words = part.split()
    if _EAST_ASIAN.fullmatch(part):
        return _east_asian_names(words)
    if len(words) > 2 and len(words[-1]) == 1 and words[-1].islower():
        words.pop()  # a mark that is not raised
    if len(words) == 1:
        if re.fullmatch(r"(?:\w\.-?){1,3}\w{2,}", part):
            return [re.sub(r"\.(?=\w\w)", ". ", part)]
        return (
            [part] if (_ONE_WORD.fullmatch(part) and part.istitle()) or re.fullmatch(r"[A-Z]\.", part) else []
        )
    if not 2 <= len(words) <= 5 or not all(word[0].isupper() or _PARTICLE.match(word) for word in words):
        return []
    if len(words[-1]) > 3 and "." not in words[-1][:-1]:
        words[-1] = words[-1].removesuffix(".")
    return [] if words[-1].islower() and "-" not in words[-1] else [" ".join(words)]


def _east_asian_names(words: list[str]) -> list[str]:
    """A space parts two names, unless it stands within one: "王 伟" and "山田 太郎"."""
    if len(words) == 2 and max(map(len, words)) <= 2:
        return [("" if len(words[0] + words[1]) == 2 else " ").join(words)]
    spaced = re.sub(r"(?<!\S)(\S) (\S)(?!\S)", r"\1\2", " ".join(words)).split()
    return spaced if all(2 <= len(name) <= 5 for name in spaced) else []


def is_in_capitals(name: str) -> bool:
    """As "ADA McBYRON" is, and "A. B." is not."""
    return bool(re.search("[A-Z]{2}", name)) and sum(map(str.islower, name)) < 2


def in_title_case(name: str) -> str:
    words = name.split()
    if not name.isupper() or len(words) < 2:
        return name
    inner = (
        word.lower() if _PARTICLE.fullmatch(word.lower()) and len(word) > 1 else word.title()
        for word in words[1:-1]
    )
    return " ".join([words[0].title(), *inner, words[-1].title()])


def letters(text: str) -> str:
    """For comparing text whatever its case, spaces, accents and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text))).casefold()
