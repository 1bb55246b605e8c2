import pytest
from PIL import Image

import diagrambank
from diagrambank_builder.api.figures import Figure
from diagrambank_common.errors import UserError
from diagrambank_common.notebook import Gallery
from made_up_rows import corpus, picture, release_of


def test_a_papers_text_stays_text_in_a_notebook():
    figure = Figure("<b>.pdf", 1, "1", "<script>x</script>", (0, 0, 1, 1), [], "", picture("a"))
    page = Gallery([figure] * 30)[:26]._repr_html_()
    assert "<script>" not in page and page.count("<img") == 24 and "and 2 more" in page


def test_wrong_input_is_named(tmp_path):
    (tmp_path / "empty.pdf").touch()
    with pytest.raises(UserError, match=r"empty\.pdf: empty"):
        diagrambank.extract(tmp_path)
    with pytest.raises(UserError, match="or PIL images"):
        diagrambank.classify([Image.new("L", (8, 8)), "a.png"])


@pytest.mark.parametrize("streaming", [False, True])
def test_load_gives_one_split(tmp_path, streaming):
    options = {
        "source": release_of(tmp_path / "bank", corpus()).folder,
        "holdout": "MockML",
        "streaming": streaming,
    }
    assert {row["venue"] for row in diagrambank.load(split="test", **options)} == {"MockML"}
    with pytest.raises(ValueError, match="no split 'dev'; it has train"):
        diagrambank.load(split="dev", **options)
