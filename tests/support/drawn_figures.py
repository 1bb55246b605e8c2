"""Small figures of known kinds, drawn from a seed."""

import io
import random

from matplotlib.figure import Figure
from PIL import Image, ImageDraw, ImageFont

STAGES = ["Input", "Encoder", "Attention", "Decoder", "Pooling", "Softmax", "Retriever", "Output"]


def encoded(image, kind="WEBP"):
    file = io.BytesIO()
    image.save(file, kind, lossless=True, method=0, quality=0)
    return file.getvalue()


def flowchart(seed):
    chance = random.Random(seed)
    image = Image.new("RGB", (820, 300), "white")
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(20)
    for index, stage in enumerate(chance.sample(STAGES, 8)):
        x, y = 20 + index % 4 * 210, 30 + index // 4 * 160
        colour = chance.choice(["#cfe2f3", "#d9ead3", "#fce5cd"])
        pen.rounded_rectangle((x, y, x + 140, y + 80), 12, colour, "black", 2)
        pen.text((x + 70, y + 40), stage, "black", font, "mm")
        if index % 4 < 3:
            pen.line((x + 140, y + 40, x + 200, y + 40), "black", 3)
            pen.polygon([(x + 210, y + 40), (x + 194, y + 32), (x + 194, y + 48)], "black")
        if index < 4:
            pen.line((x + 70, y + 80, x + 70, y + 150), "black", 3)
            pen.polygon([(x + 70, y + 160), (x + 62, y + 144), (x + 78, y + 144)], "black")
    return image


def line_chart(seed):
    chance = random.Random(seed)
    figure = Figure((5, 3.5), layout="tight")
    axes = figure.subplots(subplot_kw={"xlabel": "Epoch", "ylabel": "Loss"})
    for name in ("Baseline", "Ours", "Ablation"):
        decay = chance.uniform(0.8, 0.97)
        axes.plot([decay**step + chance.gauss(0, 0.01) for step in range(50)], label=name)
    axes.legend()
    file = io.BytesIO()
    figure.savefig(file, format="png")
    return Image.open(file).convert("RGB")
