"""Find the code in a chat model's answer, which may think aloud, chat and fence it."""

import re

_THOUGHTS = re.compile(r"(?s)\s*+<think>.*?</think>|.*?\n</think>(?=\r?\n)")
_FENCE = re.compile(r"(?m)(?<!`)`{3,}+[ \t]*+[\w.+-]*+[ \t\r]*+$|^~{3,}+\w*+\r?$")
_MOST_FENCES = 40
_XML = r"\?xml|!DOCTYPE|!--"
# How each format's code starts, and its last character, if that is always the same.
_ENDS = {
    "mermaid": (r"(?m)^[ \t]*+(?:flowchart|graph)(?:-elk)?[ \t]*+(?:LR|RL|TB|TD|BT|\r?$)", ""),
    "dot": (r'(?im)^[ \t]*+(?:strict )?(?:di)?graph[ \t]*+(?:"[^"\n]*+"|\w*+)\s*+\{', "}"),
    "json": (r'\{\s*+"', "}"),
    "drawio": (rf"<(?:{_XML}|mxfile|mxGraphModel)", ">"),
    "svg": (rf"<(?:{_XML}|svg)", ">"),
}


def code_in(answer: str, format: str) -> str:
    """The first block in that format, or else what stands in the open. All of it, if none is found."""
    start, last = _ENDS[format]
    if thoughts := _THOUGHTS.match(answer):
        answer = answer[thoughts.end() :]
    parts = _FENCE.split(answer, _MOST_FENCES) if "```" in answer or "~~~" in answer else [answer]
    blocks = parts[1::2]
    for part in blocks + parts[::2]:
        if found := re.search(start, part):
            end = part.rfind(last) + 1 if last else 0
            return part[found.start() : end if end > found.start() else None]
    return blocks[0].lstrip() if blocks else answer
