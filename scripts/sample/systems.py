"""Diagrams of pipelines, protocols and search."""

from matplotlib.figure import Figure

from .canvas import BLUE, GREEN, GREY, INK, ORANGE, PINK, PURPLE, RED, TEAL, YELLOW, Canvas, sheet


@sheet(486, 168)
def retrieval_pipeline(figure: Figure) -> None:
    c = Canvas(figure)
    c.panel(106, 84, 210, 166, "1. Retrieve", BLUE)
    c.panel(282, 84, 126, 166, "2. Draft", ORANGE)
    c.panel(419, 84, 132, 166, "3. Verify", GREEN)
    question = c.box(37, 62, 54, 26, "Question", YELLOW)
    encoder = c.encoder(106, 62, 48, 46, "Query\nencoder", BLUE)
    search = c.box(176, 62, 52, 28, "Nearest\nneighbours", TEAL)
    passages = c.stack(282, 62, 76, 38, "Top-k passages", YELLOW)
    c.chain(question, encoder, search, passages)
    index = c.store(176, 130, 52, 48, "Vector\nindex", PURPLE)
    c.chain(
        c.stack(37, 130, 56, 44, "Corpus", GREY), c.encoder(106, 130, 48, 46, "Passage\nencoder", BLUE), index
    )
    c.arrow(index.top, search.bottom)
    model = c.box(282, 130, 84, 36, "Language model", ORANGE)
    c.arrow(passages.bottom, model.top)
    c.text(298, 96, "prompt", 7)
    claims = c.box(396, 130, 58, 28, "Split into\nclaims", PINK)
    c.chain(model, claims)
    c.polygon([(360, 62), (396, 42), (432, 62), (396, 82)], TEAL)
    c.text(396, 62, "Supported?")
    c.arrow(claims.top, (396, 82))
    c.arrow((432, 62), (457, 62), c.box(457, 130, 44, 28, "Cited\nanswer", GREEN).top)
    c.text(444, 55, "yes", 7)
    c.arrow((396, 42), (396, 28), (106, 28), (106, 44), colour=RED, dashed=True)
    c.text(282, 35, "no: search for the claim", 7, color=RED)


@sheet(396, 178)
def federation(figure: Figure) -> None:
    c = Canvas(figure)
    c.panel(198, 31, 280, 60, "Server", PURPLE)
    c.chain(
        c.store(104, 36, 58, 36, "Buffer", YELLOW),
        c.box(198, 36, 76, 26, "Age-weighted\naverage", PINK),
        c.stack(292, 36, 66, 34, "Global model", PURPLE),
    )
    clients = (("Phone", BLUE), ("Laptop", GREEN), ("Vehicle", ORANGE), ("Sensor", TEAL))
    for i, (name, colour) in enumerate(clients):
        x, port = 48 + 100 * i, 108 + 60 * i
        c.panel(x, 144, 92, 66, name, colour)
        data = c.store(x - 25, 152, 30, 32, "Data", GREY)
        inputs = [c.circle(x + 8, y, 8, "", colour) for y in (140, 152, 164)]
        outputs = [c.circle(x + 32, y, 8, "", colour) for y in (145, 159)]
        for start in inputs:
            for end in outputs:
                c.line(start.right, end.left, lw=0.5)
        c.chain(data, inputs[1])
        c.arrow((x - 9, 111), (port - 9, 61), colour=RED, dashed=True)
        c.arrow((port + 9, 61), (x + 9, 111))
    c.text(36, 82, "local updates", color=RED)
    c.text(358, 82, "new weights")


@sheet(396, 150)
def protocol(figure: Figure) -> None:
    c = Canvas(figure)
    fast, server, slow = 78, 198, 318
    for x, name, colour in (
        (fast, "Fast client", BLUE),
        (server, "Server", PURPLE),
        (slow, "Slow client", ORANGE),
    ):
        c.line((x, 20), (x, 149), color="#9aa1ab", ls=(0, (2, 2)))
        c.box(x, 11, 76, 20, name, colour)
    c.box(server, 88, 8, 114, "", PURPLE)
    for x, y, height, colour in ((fast, 51, 26, BLUE), (fast, 103, 26, BLUE), (slow, 80, 84, ORANGE)):
        c.box(x, y, 8, height, "", colour)
        c.text(x + (36 if x == slow else -36), y, "local training", 7, style="oblique")
    messages = (
        (server, fast, 38, "weights, version 1"),
        (server, slow, 38, "weights, version 1"),
        (fast, server, 64, "update, age 0"),
        (server, fast, 90, "weights, version 2"),
        (fast, server, 116, "update, age 0"),
        (slow, server, 122, "update, age 2"),
    )
    for start, end, y, label in messages:
        inset, is_reply = 4 if end > start else -4, end == server
        c.arrow((start + inset, y), (end - inset, y), colour=RED if is_reply else INK, dashed=is_reply)
        c.text((start + end) / 2, y - 7, label, 7)
    c.arrow((server + 4, 137), c.box(264, 137, 84, 17, "Discount by age", YELLOW).left)


@sheet(396, 158)
def state_machine(figure: Figure) -> None:
    c = Canvas(figure)
    idle = c.circle(52, 46, 44, "Idle", GREY)
    plan = c.circle(152, 46, 44, "Plan", BLUE)
    act = c.circle(254, 46, 44, "Act", ORANGE)
    check = c.circle(304, 126, 44, "Check", YELLOW)
    repair = c.circle(202, 126, 44, "Repair", PINK)
    ask = c.circle(100, 126, 44, "Ask user", PURPLE)
    done = c.circle(366, 46, 50, "", GREEN)
    c.circle(done.x, done.y, 42, "Done", GREEN)
    c.link(c.circle(6, 46, 7, "", INK), idle)
    transitions = (
        (idle, plan, 0, "new task", 101, 38),
        (plan, act, -0.35, "next step", 203, 19),
        (act, plan, -0.2, "plan is stale", 203, 65),
        (act, check, -0.15, "result", 299, 78),
        (check, done, 0.2, "tests pass", 365, 98),
        (check, repair, -0.2, "tests fail", 254, 145),
        (repair, act, 0.1, "retry", 244, 94),
        (repair, ask, -0.2, "out of tries", 152, 145),
        (ask, plan, -0.15, "hint", 108, 80),
    )
    for start, end, bend, label, x, y in transitions:
        c.link(start, end, bend, RED if end in (repair, ask) else INK)
        c.text(x, y, label, 7, style="oblique")


@sheet(396, 150)
def tree_search(figure: Figure) -> None:
    c = Canvas(figure)
    # Each node: its offset from the panel's centre, its height, and its parent.
    tree = ((0, 33, None), (-20, 61, 0), (20, 61, 0), (-32, 91, 1), (-8, 91, 1), (20, 91, 2), (-8, 124, 4))
    phases = (
        ("Select", BLUE, {0, 1, 4}),
        ("Expand", GREEN, {6}),
        ("Simulate", ORANGE, {6}),
        ("Back up", PURPLE, {0, 1, 4, 6}),
    )
    panels = []
    for i, (phase, colour, active) in enumerate(phases):
        x = 46 + 101.3 * i
        panels.append(c.panel(x, 75, 89, 148, phase, colour))
        shown = tree[:-1] if phase == "Select" else tree
        nodes = [
            c.circle(x + dx, y, 16, f"s{n}", colour if n in active else GREY)
            for n, (dx, y, _) in enumerate(shown)
        ]
        for n, (_, _, parent) in enumerate(shown):
            if parent is not None:
                ends = (nodes[parent], nodes[n])
                start, end = reversed(ends) if phase == "Back up" and n in active else ends
                c.link(start, end, colour=RED if n in active else "#9aa1ab")
        if phase == "Simulate":
            c.arrow(nodes[-1].right, c.box(x + 27, 124, 26, 22, "Run\ntests", YELLOW).left, colour=RED)
    c.chain(*panels)
