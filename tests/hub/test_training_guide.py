import re
from pathlib import Path

from diagrambank_release.hub.push import push
from made_up_rows import paper, release_of

GUIDE = Path(__file__).parents[2] / "docs/training.md"


def test_the_guide_runs_as_written(hub, bo, capsys):
    papers = [
        paper("early", venue="ICLR", year=2019, license=None),
        paper("one", {}, {}, venue="ICLR", year=2024),
        paper("two", venue="TMLR", year=2025),
        paper("held", venue="ICML", year=2025),
    ]
    pinned = release_of(bo, papers)
    push(bo, "my-lab/diagrambank")
    release_of(bo, [paper("later", venue="ICLR", year=2026)])
    push(bo, "my-lab/diagrambank")

    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", GUIDE.read_text("utf-8"), re.S)), names)

    assert "2019: 0 of 1 rows have an image\n2024: 2 of 2" in capsys.readouterr().out
    assert list(names["usable"]["test"]["figure_id"]) == ["held_fig1"]
    for loader in ("loader", "streamed"):
        batches = list(names[loader])
        assert sorted(name for batch in batches for name in batch["ids"]) == [
            "one_fig1",
            "one_fig2",
            "two_fig1",
        ]
        assert batches[0]["pixels"].shape[1:] == (3, 448, 448)
    assert pinned.sha256[:12] in names["sentence"] and "train 3 rows (3 with images)" in names["sentence"]
