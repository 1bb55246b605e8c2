"""What is too unsure to keep, since no edge or name is better than a wrong one.

The weights are those of two logistic regressions on labelled arrows, rounded. docs/graphs.md has the method.
"""

from diagrambank_graphs.recognition.edges.networks import Connection

MOST_DOUBT = -0.4  # the log odds of being wrong two times in five


def is_sure_name(text: str, misfit: float, lead: float, from_route: float, is_outside: bool) -> bool:
    """`lead` is how much worse the next text fits, and `from_route` the ems to a connector's side."""
    doubt = (
        0.3 * max(misfit, 0)
        + 2.0 * max(1 - lead, 0)
        + 0.9 * max(1 - from_route, 0)
        + 2.3 * min(len(text) / 60, 1)
        + 1.2 * is_outside
    )
    return doubt - 2.8 < MOST_DOUBT


def sure_connections(connections: list[Connection]) -> list[Connection]:
    """An edge is doubted for a gap at an end, for another node as near, and for being plain among arrows."""
    arrows = sum(connection.direction != "none" for connection in connections) / max(len(connections), 1)

    def doubt(connection: Connection) -> float:
        own = connection.source.whole, connection.target.whole
        gap = max(end.distance - 0.5 * (end.region.whole.kind == "text") for end in connection.ends)
        leads = [lead for end in connection.ends for rival, lead in end.rivals if rival.whole not in own]
        return 1.3 * gap + 2.3 * (1 - min([*leads, 1])) + 2.7 * arrows * (connection.direction == "none")

    return [connection for connection in connections if doubt(connection) - 3.2 < MOST_DOUBT]
