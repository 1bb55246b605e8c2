"""Find the code in a chat model's answer, which may think aloud, chat and fence it."""

import re

from diagrambank_graphs.readers.sketch import GraphFormat, normalised

_END_TOKEN = r"(?:<[|｜][\w▁]++[|｜]>|</s>|<eos>|<pad>|<end_of_turn>)"
_END_TOKENS = re.compile(rf"(?:{_END_TOKEN}\s*+)++")
_THOUGHTS = re.compile(r"(?s)\s*+<think>.*?</think>|.*?\n</think>(?=\n)")
_FENCE = re.compile(rf"(?m)(?:(?<!`)`{{3,}}+[ \t]*+[\w.+-]*+[ \t]*+|^~{{3,}}+\w*+){_END_TOKEN}*+$")
_MOST_FENCES = 40
_XML = r"\?xml|!DOCTYPE|!--"
# How each format's code starts, and its last character, if that is always the same.
_ENDS = {
    "mermaid": (r"(?m)^[ \t]*+(?:flowchart|graph)(?:-elk)?[ \t]*+(?:LR|RL|TB|TD|BT|$)", ""),
    "dot": (r'(?im)^[ \t]*+(?:strict )?(?:di)?graph[ \t]*+(?:"[^"\n]*+"|\w*+)\s*+\{', "}"),
    "json": (r'\{\s*+"', "}"),
    "drawio": (rf"<(?:{_XML}|mxfile|mxGraphModel)", ">"),
    "svg": (rf"<(?:{_XML}|svg)", ">"),
}
# How each format starts when nothing names it.
_DOT = re.compile(
    r"(?is)(?:\s|//[^\n]*|#[^\n]*|/\*.*?\*/)*+(?:strict\s|digraph\b|graph\s*+(?:\"[^\"]*\"|\w*+)\s*\{)"
)
_STARTS: dict[GraphFormat, re.Pattern[str]] = {
    "dot": _DOT,
    "mermaid": re.compile(r"\s*+(?:%%|---|flowchart|graph)"),
    "json": re.compile(r"\s*+\{"),
    "drawio": re.compile(r"\s*+(?:<\?xml[^>]*+>\s*+)?<(?:mxfile|mxGraphModel)"),
}


def code_in(answer: str, format: str) -> str:
    """The first block in that format, or else what stands in the open. All of it, if none is found."""
    start, last = _ENDS[format]
    answer = _cleaned(answer)
    if thoughts := _THOUGHTS.match(answer):
        answer = answer[thoughts.end() :]
    parts = _FENCE.split(answer, _MOST_FENCES) if "```" in answer or "~~~" in answer else [answer]
    blocks = parts[1::2]
    for part in blocks + parts[::2]:
        if found := re.search(start, part):
            end = part.rfind(last) + 1 if last else 0
            return part[found.start() : end if end > found.start() else None]
    return blocks[0].lstrip() if blocks else answer


def code_and_format(text: str) -> tuple[str, GraphFormat]:
    """Bare code stays whole, so that an error names its line. JSON comes last: Mermaid may hold some."""
    text = _cleaned(text)
    is_bare = "```" not in text and any(start.match(text) for start in _STARTS.values())
    codes = {format: text if is_bare else code_in(text, format) for format in _STARTS}
    found = [format for format, start in _STARTS.items() if start.match(codes[format])] or ["mermaid"]
    format = min(found, key=lambda format: (format == "json", text.find(codes[format])))
    return codes[format], format


def _cleaned(answer: str) -> str:
    """Without the tokens that end it. The same tokens inside it may be labels."""
    answer = normalised(answer)
    return _END_TOKENS.sub(lambda run: run[0] if run.end() < len(answer) else "", answer)
