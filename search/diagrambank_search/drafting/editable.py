"""Have a text model write the diagram's graph, and draw that."""

from collections.abc import Callable

from diagrambank_common.errors import UserError
from diagrambank_graphs.layout.limits import check
from diagrambank_graphs.readers import BadGraph
from diagrambank_graphs.readers.answers import code_and_format
from diagrambank_search.drafting import prompts
from diagrambank_search.drawing import Drawn
from diagrambank_search.drawing.sources import Source, parsed

FORMATS = ("svg", "pdf", "drawio", "pptx")


class NoGraph(UserError):
    pass


def write_graph(ask: Callable[[str], str], prompt: str, model: str) -> tuple[str, Source]:
    """Its text, and the graph. A reply that is not valid goes back once, with its fault."""
    reply = ask(prompt)
    try:
        return _checked(reply)
    except BadGraph as fault:
        reply = ask(prompts.for_mending(prompt, reply, str(fault)))
    try:
        return _checked(reply)
    except BadGraph as fault:
        raise NoGraph(f"{model} twice wrote a graph that cannot be drawn ({fault})") from None


def _checked(reply: str) -> tuple[str, Source]:
    source = parsed(reply)
    check(source.graph)
    if not source.graph.edges:
        raise BadGraph("it has no arrows: join its boxes")
    return code_and_format(reply)[0], source


def files_of(drawn: Drawn) -> dict[str, bytes]:
    return {f"draft.{format}": drawn.to(format).data for format in FORMATS}
