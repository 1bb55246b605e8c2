"""Seeded graphs with everything that an author may write: nesting, loops, twin arrows and odd labels."""

import random

from diagrambank_graphs.graph import Edge, Graph, Node

LABELS = ["Encoder", "z", "+", "Retrieved passages", "A long step that explains itself", "编码器", None]
SHAPES = ["rectangle"] * 5 + ["rounded", "ellipse", "diamond", "text", "other"]


def random_graph(seed, most=9):
    rng, nodes = random.Random(seed), []
    for number in range(rng.randint(1, most)):
        parent = rng.choice(nodes[:3]).id if nodes and seed % 2 and rng.random() < 0.5 else None
        nodes.append(Node(f"n{number}", rng.choice(LABELS), rng.choice(SHAPES), (0, 0, 0, 0), parent))
    edges = [
        Edge(
            rng.choice(nodes).id,
            rng.choice(nodes).id,
            rng.choice(["forward"] * 4 + ["both", "none"]),
            rng.choice([None] * 5 + ["yes", "top-k passages"]),
            dashed=rng.random() < 0.2,
        )
        for _ in range(rng.randint(0, len(nodes) + 2))
    ]
    return Graph(tuple(nodes), tuple(edges))
