"""Whether a caption credits its picture to another source, which the paper's licence then does not cover.

What matters is the subject of the credit. "Adapted from [7]" and "the diagram is taken from [7]" credit the
picture. "The weights are taken from [7]" credits something in it.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial

from diagrambank_release.metadata.credit_words import LANGUAGES

# Every repeat has a bound, and only the text near a cue is read, so time is linear in a caption's length.
_pattern = partial(re.compile, flags=re.IGNORECASE)
_NEAR = 100

# Sources.
_YEAR = r"(?:1[6-9]|20)\d\d[a-z]?\b"
_NAME = (
    r"(?!(?:fig(?:ure)?|table|eq(?:uation|n)?|sec(?:tion)?|appendix|theorem|example|algorithm|step|stage|panel|layer"
    r"|january|february|march|april|june|july|august|september|october|november|december)s?\b)"
    r"(?-i:(?:(?:van|von|de[nr]?|d[aiu]) ){0,2}[A-ZÀ-ÞĀ-Ž][\w'’-]{0,30}+)"
)
_CITATION = (
    r"(?:\[ ?(?:[1-9]\d{0,2}(?: ?[,;–-] ?(?:\d{1,3}|(?:fig|p)[^\]]{1,12})){0,6} ?\]"
    r"|(?-i:[A-Z][A-Za-z+]{1,9})\d\d)"
    r"|\(?ref(?:s?\.?|erences?) ?[\[(]?\d|\(?(?:https?:|www\.|doi\b|arxiv:|(?:RFC|ISO|IEC) ?\d"
    r"|[\w.-]{2,30}\.(?:com|org|edu|gov)\b)"
    rf"|[\[(]?{_NAME}(?:,? (?:and |& )?{_NAME}){{0,3}}"
    rf"(?:,? et\.? al\b| and (?:colleagues|co-?workers)|(?:,? ?[(\[]|, |(?<=(?-i:[a-z])) ){_YEAR}))"
)
_OURS = r"(?:the )?(?:authors?(?!s? of\b|['’]s? original)|own|our|(?-i:us)|main|present|current|this)\b"
_DOCUMENT = (
    r"(?:paper|article|publication|(?:text)?book|thesis|website|web ?page|blog|documentation|manual|datasheet"
    r"|slides|lecture|tutorial|survey|(?:previous|prior|earlier|original) work)s?\b"
)
# A work cannot be mistaken for a data set, a model or a place, as a bare name can.
_WORK = (
    rf"(?:{_CITATION}|(?!{_OURS})(?:the|their|{_NAME}) (?:[\w'’-]{{1,20}} ){{0,3}}{_DOCUMENT}"
    r"|our (?:previous|prior|earlier) (?:work|paper|publication|study)|wikimedia)"
)
# As in "Megatron [40]".
_CITED = rf"(?:{_WORK}|(?:the )?(?:{_NAME}(?:,| and| &)? ?){{1,3}}{_CITATION}|\(\d{{1,3}}\)\.?$)"
_NAMED = rf"(?:{_CITED}|[\"“]|\(?\d{{1,3}}(?:\)|\.?$)|(?:the )?\d?{_NAME})"
_IS_WORK, _IS_CITED, _IS_NAMED = map(_pattern, (_WORK, _CITED, _NAMED))
_IS_DATA = _pattern(
    r"(?:the )?(?:(?-i:[A-Z][\w-]{0,20}[A-Z\d])(?![\w-]{0,20}(?:,? et al| \(?\d{4}))"
    r"|(?:[\w-]{1,20} ){0,3}(?:data ?(?:set|base)|corpus|benchmark|set|split|cohort)\b)"
)

# Subjects, each at the end of the text before a verb.
_FIGURE = (
    r"(?:(?:sub-?)?fig(?:ure|\.)|illustration|diagram|schematic|artwork|graphic|cartoon|(?:flow ?)?chart)"
)
_DRAWING = (
    rf"(?:{_FIGURE}|drawing|sketch|scheme|infographic|slide|screenshot|panel|visuali[sz]ation|plot|icon)"
)
_PHOTO = r"(?:image|picture|photo(?:graph)?|micrograph|map|graph)"  # as often the data as the figure
_PICTURE = rf"(?:{_DRAWING}|{_PHOTO})"
_OPENING = r"(?:^|[.!?;:)\]] |[(\[]|[—–] ?| - )"  # of a sentence or an aside
_WHICH = r"(?:(?:this|the|both|all|original|left|right|top|bottom|upper|lower|base|background) ){0,2}"
_NO_SUBJECT = _pattern(rf"{_OPENING}$")
_A_DRAWING = _pattern(rf"\b{_DRAWING}s?(?: \(?[a-z]\)| (?:above|below|on the \w{{3,6}}))? $")
_A_PHOTO = _pattern(rf"\b{_PHOTO}s? $")
_THE_PICTURE = _pattern(rf"(?:{_OPENING}|, )(?:{_WHICH}(?:{_FIGURE}|figures)|(?<!^){_PICTURE}) $")
_ONE_PHOTO = _pattern(rf"{_OPENING}{_WHICH}{_PHOTO} $")
_THE_DESIGN = _pattern(
    r"^(?:(?!our|we|us(?:e|ing))[\w-]{1,20} ){0,4}(?:architecture|overview|pipeline|framework|workflow) $"
    rf"|^(?:an? |the )?(?:{_FIGURE}|overview|architecture) of (?!our)(?:[\w-]{{1,20}} ){{1,5}}$"
)
_CONTENTS = _pattern(
    r"\b(?:data(?: ?set)?|results|numbers|values|scores|baselines?|weights|features|\w{0,5}parameters),? \(?$"
)

# Verbs.
_MANNER = r"(?:(?:\w{2,12}ly|in part|here|verbatim|and \w{3,12}|with(?:out)? (?:\w{3,12} )?\w{3,16}),? ){0,2}"
_REDRAWN = r"(?:adapted|reproduced|reprint(?:ed)?|republished|re-?drawn|replotted|adaptation)"
_TAKEN = (
    r"(?:adopted|borrowed|copied|modified|excerpt(?:ed)?|sourced|taken|re-?used|re-?created|cropped|edited"
    r"|lifted|replicated)"
)
_GOT = r"(?:extracted|obtained|retrieved|downloaded|simplified|derived|extended|redesigned|cited|comes?)"
_VERB = _pattern(
    r"(?<!\w)(?P<finite>(?:is|are|was|were|has been|have been) )?(?:(?:\w{2,12}ly|as) )?"
    rf"(?:(?:(?P<redrawn>{_REDRAWN})|(?P<taken>{_TAKEN})|(?P<got>{_GOT})),? {_MANNER})?$"
)
# "From [3], we know…" and "the loss (taken from [3]) is…" go on to say something else.
_GOES_ON = _pattern(
    r"(?:[^.,:()\[\]]|(?<=al)\.|,(?= ?\d)|\([^()]{1,40}\)|\[[^\]]{1,20}\]){1,60}?"
    r"(?:, we\b|(?<=[)\]])(?: (?:&|and) \S{1,20})? to (?-i:[A-Z]|ours)|(?:[,)\]]|(?<=[)\]])) "
    r"(?!(?:show|illustrat|depict)\w{0,3} |(?:plus|versus|across|this|its|as|and|with|for|from|where|but) )"
    r"(?:is|are|was|were|(?-i:[a-z]{2,12}s (?:each|its|\w{2,12}s)|[a-z]{3,12}(?<!ing) (?:the|an?)))\b)"
)


def _says_taken(text: str, link: re.Match[str]) -> bool:
    """Whether what comes "from" or "after" a source is the picture."""
    if not _IS_NAMED.match(text, link.end()):
        return False
    start = max(0, link.start() - _NEAR)
    verb = _VERB.search(text, start, link.start())
    assert verb  # every part of it is optional

    def subject(kind: re.Pattern[str]) -> bool:
        return bool(kind.search(text, start, verb.start()))

    work, cited, data = (bool(kind.match(text, link.end())) for kind in (_IS_WORK, _IS_CITED, _IS_DATA))
    taken = bool(verb["redrawn"] or verb["taken"])
    if subject(_THE_PICTURE):
        return link[0].lower() != "after " or taken or cited
    if subject(_A_DRAWING):
        return work or bool(verb["redrawn"]) or (not data and (taken or cited))
    if _GOES_ON.match(text, link.end()):
        return False
    if subject(_A_PHOTO):
        return work or (cited and bool(verb["redrawn"])) or (taken and not data and subject(_ONE_PHOTO))
    if verb["finite"] or subject(_CONTENTS):
        return False
    if subject(_NO_SUBJECT):
        return work or bool(verb["redrawn"]) or (not data and (taken or (cited and not verb["got"])))
    if text.endswith(", ", 0, verb.start()):
        return work or (taken and not data)
    # "A block taken from [3]." is about the picture only where it is the caption's title.
    in_title = start == 0 and ". " not in text[: verb.start()]
    return work and (bool(verb["redrawn"]) or (in_title and taken) or subject(_THE_DESIGN))


_ONE_END = _pattern(r"\b(?:targets?|drain|sink|destination|reference|translation|output) ?[:=]")


def _names_source(text: str, label: re.Match[str]) -> bool:
    """Whether "source:" is a credit, rather than one end of something, or the origin of the data."""
    start, end = max(0, label.start() - _NEAR), label.end()
    if _IS_OURS.match(text, end) or _ONE_END.search(text, start, end + _NEAR):
        return False
    if _NO_SUBJECT.search(text, start, label.start()) or _THE_PICTURE.search(text, start, label.start()):
        return True
    return text.endswith(", ", 0, label.start()) and bool(_IS_NAMED.match(text, end))


_IS_OURS = _pattern(rf"{_OURS}|\w{{1,12}} by {_OURS}")
_Test = Callable[[str, re.Match[str]], bool]


def _preceded_by(words: str) -> _Test:
    before = _pattern(rf"(?:{words})$")
    return lambda text, cue: bool(before.search(text, max(0, cue.start() - _NEAR), cue.start()))


def _anywhere(text: str, cue: re.Match[str]) -> bool:
    return True


_OPENS = _preceded_by(rf"{_OPENING}|, ")
_STARTS = _preceded_by(r"^|[.;] ")
_OF_ALL = _preceded_by(rf"(?:{_OPENING}|, )(?:{_WHICH}{_PICTURE}s? (?:is |was )?)?")
_OF_PICTURE = _preceded_by(
    rf"(?:^|[.;,] |[(\[]){_WHICH}{_PICTURE} (?:is |was )?(?:drawn |provided |supplied )?"
)
_OF_DRAWING = _preceded_by(
    rf"(?:\b{_FIGURE}s? (?:is |was )?|[.,(] ?(?:{_REDRAWN}|modified|drawn),? ){_MANNER}"
)
_HEADED = _preceded_by(r"(?:\. |\()(?:photo|image|picture|figure|artwork|illustration|graphic)")
_USED = rf"(?:{_REDRAWN}|{_TAKEN}|used|shown|included|licen[sc]ed) (?:here )?"
_PERMITTED = _preceded_by(rf"(?:[;,] |[(\[]|{_USED}|\d[)\]] )(?:with|by) (?:\w{{1,8}} ){{0,2}}")
_LICENSED = _preceded_by(
    rf"\. |\(|(?:commons|wikipedia|\d\)?), |{_USED}under (?:the |an? )?(?:terms of the )?"
)
_COMPARED = _preceded_by(r"\b(?:compar\w{1,4}|cf|see|unlike|contrast|similar|results|data)\b[^.;]{0,20}\.? ")
_AFTER_CITATION = _preceded_by(rf"(?:{_YEAR}\)?|\[\d{{1,3}}\]?), (?:p\. ?\d{{1,4}}, )?")
_THEIR_PICTURE = rf" (?:an? |the )?(?:\w{{1,12}} )?{_PICTURE}s? (?:in|of|from|by) {_CITED}"
_A_PANEL = _preceded_by(r"\(b\).{0,100}")
_NUMBERED = r"(?:ure|\.)?s? ?[A-Z]?\d{1,3}(?:[.-]\d{1,2})?(?: ?\(?[a-z]\)|[a-z])?"

# How a credit starts, in lower case; how it goes on; and a test of what stands before it.
_RULES: list[tuple[str, str, _Test]] = [
    ("from", r":? ", _says_taken),
    ("from", r' ["“][^"”]{1,200}["”],? by\b', _STARTS),
    ("after", r" ", _says_taken),
    ("source", r"s? ?(?:: ?|(?=\[\d)|[–—-] )", _names_source),
    *((cue, rf" {_MANNER}from\b", _STARTS) for cue in ("adapted", "redrawn", "reproduced")),
    ("reprinted", r"\b", _anywhere),
    ("fig", rf"{_NUMBERED},? (?:of|in|from) {_CITED}", lambda text, cue: not _COMPARED(text, cue)),
    ("fig", rf"{_NUMBERED} ?[,)\]]", _AFTER_CITATION),
    *((cue, _THEIR_PICTURE, _anywhere) for cue in ("based on", "inspired by", "adaptation of", "version of")),
    *((cue, r"(?: here)?[.)]", _AFTER_CITATION) for cue in ("adapted", "modified", "redrawn")),
    ("based on", rf" {_WORK}", _OF_DRAWING),
    ("based on", rf" {_CITATION}(?:[., (]{{1,3}}{_YEAR})?\)?(?:\.|$)(?! \()", _STARTS),
    ("inspired by", rf" {_WORK}", _preceded_by(rf"\b{_PICTURE} (?:is |was )?")),
    ("the one", rf" (?:in|of|from|by) {_WORK}", _preceded_by(rf"\b{_FIGURE} is [^.]{{0,40}}")),
    ("original", rf"(?:ly (?:appear|publish|print)\w{{1,3}}| {_PICTURE}) (?:in|by|from) {_WORK}", _anywhere),
    ("originally published in ", _NAMED, _OF_ALL),
    ("original by ", _NAMED, _OPENS),
    ("first published", rf" (?:in|by) {_WORK}", _OF_ALL),
    ("as ", rf"(?:published|depicted|illustrated|drawn|shown) (?:in|by) {_WORK}", _preceded_by(r", |\(")),
    ("by ", rf"(?!{_OURS}){_NAMED}", _OF_PICTURE),
    ("drawn by ", _CITED, _OPENS),
    ("public domain", r"[.)]|$", _LICENSED),
    ("via ", _NAMED, _OF_PICTURE),
    ("due to ", _WORK, _OF_PICTURE),
    (": ", _CITATION, _preceded_by(rf"{_OPENING}{_PICTURE}")),
    (": ", rf"{_NAME}[^:,]{{0,40}}(?:\)|\.?$)", _HEADED),
    ("credit", rf"(?:s? ?:|s? to| goes to|ed to) (?!{_OURS}){_NAMED}", _OF_ALL),
    ("courtesy", rf" of\b|:| {_NAME}", _anywhere),
    ("permission", r"s?(?: (?:of|from|by|under)\b| ?[.,;)\[(]|$)", _PERMITTED),
    ("permission", r" (?:of|from)\b", _preceded_by(r"\. with (?:\w{1,8} ){0,2}")),
    ("wikimedia commons", "", _OPENS),
    ("servier medical art", "", _anywhere),
    ("cc", r"[ -]by\b", _LICENSED),
    ("creative commons", "", _LICENSED),
    ("©", rf" ?(?:[\[(]?{_YEAR}|by\b)", _anywhere),
    ("©", r" ?(?-i:\d?[A-Z]\w)", _OF_ALL),
    ("c⃝", rf" ?{_YEAR}", _anywhere),
    ("copyright", rf":? (?:©|\(c\)|[\[(]?{_YEAR}|(?:held )?by\b)", _OF_ALL),
    ("copyright", rf":? {_NAME}", _preceded_by(r"\. |\(")),
    ("(c)", rf" ?(?:{_YEAR},? (?:IEEE|ACM)|(?:{_YEAR},? )?(?:Elsevier|Springer|Wiley))", _anywhere),
    ("(c)", rf" ?{_YEAR},? (?:by\b|{_NAME})", lambda text, cue: not _A_PANEL(text, cue)),
    ("all rights reserved", "", _OPENS),
]


def _in_other_languages(role: str) -> list[str]:
    return [word for name, table in LANGUAGES.items() if name != "english" for word in table.get(role, ())]


_OWN = "|".join(re.escape(word) for table in LANGUAGES.values() for word in table.get("own", ()))
_NOT_OWN = rf"(?! ?(?:{_OWN})[ ,(\d)]{{0,9}}(?:[.。)）]|$))"
_RULES += [
    *((cue, rf" ?[:：]{_NOT_OWN}", _anywhere) for cue in _in_other_languages("source")),
    *((cue, _NOT_OWN, _anywhere) for cue in _in_other_languages("taken")),
    *((cue, rf":? {_CITATION}", _OPENS) for cue in _in_other_languages("from")),
]
# A cue starts a word, except in scripts that have no spaces.
_INSIDE_A_WORD = re.compile(r"(?<=[^\W\u3000-\ud7af])[^\W\u3000-\ud7af]")
_LABEL = _pattern(
    r"(?:[a-z]{1,13}\.? ){0,2}fig(?:ure|\.)? ?(?:[A-Z]{0,2}\.?\d{1,3}(?:[.-]\d{1,3}){0,2}[a-z]?|[IVX]{1,5})\b"
    r" ?(?:[:.|–—-] ?|(?=(?-i:[A-Z(\[])))"
)


def unlabelled(caption: str) -> str:
    """Without an English label. Extraction knows the others, and leaves them out of `caption_text`."""
    return caption[label.end() :] if (label := _LABEL.match(caption)) else caption


def is_reproduced(caption: str) -> bool:
    """Whether a caption, with or without its label, says that its picture comes from elsewhere."""
    text = unlabelled(" ".join(caption.split()).replace("İ", "I"))  # the one letter that grows in lower case
    lower = text.lower()
    return any(
        (found := _credit(cue, rest).match(text, start)) and test(text, found)
        for cue, rest, test in _RULES
        if cue in lower
        for start in _places(cue, lower)
        if not _INSIDE_A_WORD.match(text, start)
    )


@cache  # compiling them all would slow every command's start
def _credit(cue: str, rest: str) -> re.Pattern[str]:
    return _pattern(f"{re.escape(cue)}(?:{rest})")


def _places(cue: str, text: str) -> Iterator[int]:
    start = -1
    while (start := text.find(cue, start + 1)) >= 0:
        yield start
