"""Diagrams of neural networks."""

from itertools import pairwise, product

from matplotlib.figure import Figure

from .canvas import BLUE, GREEN, GREY, ORANGE, PINK, PURPLE, RED, TEAL, YELLOW, Canvas, sheet


@sheet(396, 196)
def transformer(figure: Figure) -> None:
    c = Canvas(figure)
    c.panel(88, 88, 136, 122, "Encoder × 6", BLUE)
    c.panel(308, 88, 136, 122, "Decoder × 6", PINK)
    towers = {88: ("Source tokens", "Self-Attention"), 308: ("Target tokens", "Memory Attention")}
    for x, (tokens, attention) in towers.items():
        layers = [
            c.box(x, 187, 92, 15, tokens, GREY),
            c.box(x, 163, 92, 15, "Embedding", PINK),
            c.box(x, 129, 92, 17, attention, ORANGE),
            c.box(x, 105, 92, 13, "Add & Norm", YELLOW),
            c.box(x, 80, 92, 17, "Routed Experts", BLUE),
            c.box(x, 56, 92, 13, "Add & Norm", YELLOW),
        ]
        for lower, upper in pairwise(layers):
            c.arrow(lower.top, upper.bottom)
        side = -1 if x == 88 else 1
        for start, end in ((145, 105), (95.5, 56)):
            c.arrow((x, start), (x + 58 * side, start), (x + 58 * side, end), (x + 46 * side, end))
    gate = c.box(198, 56, 52, 22, "Write gate", GREEN)
    memory = c.store(198, 129, 52, 46, "Memory\nslots", PURPLE)
    c.arrow((134, 56), gate.left)
    c.arrow(gate.bottom, memory.top)
    c.arrow(memory.right, (262, 129))
    c.text(211, 86, "write", 7)
    c.text(198, 162, "kept across\nsegments", 7, style="oblique")
    c.arrow((308, 27), c.box(308, 9, 92, 15, "Linear + Softmax", GREEN).bottom)


@sheet(396, 132)
def experts(figure: Figure) -> None:
    c = Canvas(figure)
    c.panel(214, 66, 92, 130, "Expert pool", BLUE)
    token = c.stack(27, 74, 50, 36, "Token\nstates", GREY)
    router = c.encoder(104, 74, 50, 54, "Top-2\nrouter", YELLOW)
    total = c.circle(306, 74, 28, "Sum", ORANGE)
    c.chain(token, router)
    for row, weight in enumerate(("0.7", "", "0.3", "")):
        y = 35 + 26 * row
        expert = c.box(214, y, 68, 19, f"Expert {row + 1}", BLUE if weight else GREY)
        c.arrow(router.right, expert.left, colour=RED if weight else "#9aa1ab", dashed=not weight)
        if weight:
            c.arrow(expert.right, (276, y), (295, 74 + (9 if y > 74 else -9)))
            c.text(273, y - 7, f"× {weight}", 7)
    c.chain(total, c.box(368, 74, 52, 28, "Layer\noutput", GREEN))
    c.arrow(router.bottom, c.box(104, 121, 72, 16, "Balancing loss", PINK).top, dashed=True)


@sheet(486, 172)
def unet(figure: Figure) -> None:
    c = Canvas(figure)
    down, up = [], []
    for level, (channels, width, height) in enumerate(((64, 20, 54), (128, 30, 38), (256, 40, 24))):
        inset, y = 96 + 44 * level, (42, 88, 124)[level]
        down.append(c.stack(inset, y, width + 6, height + 6, str(channels), BLUE))
        up.append(c.stack(486 - inset, y, width + 6, height + 6, str(channels), GREEN))
        gate = c.circle(243, y, 15, "G", YELLOW)
        c.arrow(down[-1].right, gate.left, dashed=True)
        c.arrow(gate.right, up[-1].left, dashed=True)
    middle = c.box(243, 158, 76, 20, "Bottleneck 512", PURPLE)
    for upper, lower in pairwise([*down, middle]):
        c.arrow(upper.bottom, (upper.x, lower.y), lower.left, colour=RED)
    for upper, lower in pairwise([*up, middle]):
        c.arrow(lower.right, (upper.x, lower.y), upper.bottom, colour="#2f7fc1")
    c.chain(c.picture(28, 42, 48), down[0])
    c.chain(up[0], c.picture(458, 42, 48))
    c.axes.fill_between((3, 53), 17, 67, color="white", alpha=0.6, lw=0)
    c.text(28, 75, "Hazy input")
    c.text(458, 75, "Clear output")
    c.text(243, 24, "Gated skip connections", 8, weight="bold")
    c.text(152, 24, "Encoder", 8, weight="bold")
    c.text(334, 24, "Decoder", 8, weight="bold")
    for y, label, colour in ((146, "Downsample", RED), (160, "Upsample", "#2f7fc1")):
        c.arrow((6, y), (28, y), colour=colour)
        c.text(33, y, label, ha="left")
    c.circle(424, 158, 15, "G", YELLOW)
    c.text(436, 158, "Depth gate", ha="left")


@sheet(486, 160)
def dual_encoder(figure: Figure) -> None:
    c = Canvas(figure)
    c.panel(124, 39, 246, 76, "Language branch", PURPLE)
    c.panel(124, 121, 246, 76, "Vision branch", TEAL)
    caption = c.stack(42, 47, 68, 42, "“two hills under\nthe sun”", YELLOW)
    parser = c.box(120, 47, 48, 28, "Phrase\nparser", ORANGE)
    text = c.encoder(200, 47, 60, 50, "Text\nencoder", PURPLE)
    c.chain(caption, parser, text)
    scene = c.box(120, 129, 48, 28, "Scene\ngraph", ORANGE)
    graph = c.encoder(200, 129, 60, 50, "Graph\nencoder", TEAL)
    c.chain(c.picture(42, 129, 44), scene, graph)
    for i in range(4):
        c.box(318 + 23 * i, 42, 21, 19, f"T{i + 1}", PURPLE)
        c.box(290, 70 + 23 * i, 21, 21, f"G{i + 1}", TEAL)
    for row, column in product(range(4), repeat=2):
        label, colour = ("+", GREEN) if row == column else ("–", GREY)
        c.box(318 + 23 * column, 70 + 23 * row, 21, 21, label, colour)
    c.arrow(text.right, (264, 47), (264, 14), (352.5, 14), (352.5, 30))
    c.arrow(graph.right, (260, 129), (260, 104.5), (278, 104.5))
    c.arrow((400, 104.5), c.box(454, 104.5, 60, 32, "Contrastive\nloss", PINK).left)


@sheet(234, 168)
def message_passing(figure: Figure) -> None:
    c = Canvas(figure)
    c.panel(117, 58, 232, 114, "Message passing", TEAL)
    hill = c.circle(117, 68, 34, "hill", ORANGE)
    neighbours = (
        ("sun", 36, 38, YELLOW),
        ("sky", 198, 38, BLUE),
        ("tree", 42, 94, GREEN),
        ("lake", 192, 94, PURPLE),
    )
    for (name, x, y, colour), relation in zip(neighbours, ("above", "behind", "on", "beside"), strict=True):
        c.link(c.circle(x, y, 28, name, colour), hill)
        c.text((x + hill.x) / 2, (y + hill.y) / 2 + (-10 if y < hill.y else 10), relation, 7, style="oblique")
    steps = [
        c.box(33, 150, 62, 28, "Gather\nmessages", BLUE),
        c.box(117, 150, 62, 28, "Weight by\nrelation", YELLOW),
        c.box(201, 150, 62, 28, "Update\nnode state", PINK),
    ]
    c.chain(*steps)
    c.arrow((33, 115), steps[0].top)
    c.arrow(steps[-1].top, (201, 115), dashed=True)
