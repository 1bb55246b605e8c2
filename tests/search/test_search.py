import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from diagrambank import sha256
from diagrambank_builder.sources.folder.source import SAMPLE
from diagrambank_common.errors import UserError
from diagrambank_search.index.filters import Filters
from diagrambank_search.models import image_model, text_model, text_tower
from diagrambank_search.pictures import open_picture
from diagrambank_search.query import ranking
from diagrambank_search.query.authors import named_in
from diagrambank_search.query.request import MODES
from made_up_rows import paper

FEDERATED = "clients send updates to a central server"


def papers_of(hits):
    return [hit.paper_id for hit in hits]


@pytest.mark.parametrize("mode", MODES)
def test_each_mode_finds_a_link_only_row_by_its_text(sample, mode):
    best = sample.search(FEDERATED, mode=mode)[0]
    assert "Late Clients" in best.title and not best.has_image and "ask the authors" in best.credit


def test_a_picture_finds_its_figure_even_shrunk_and_transparent(sample, tmp_path):
    for hit in sample.browse(Filters(with_image=True), 3):
        picture = open_picture(sample.index.image(hit.figure_id)).reduce(2)
        pixels = np.array(picture.convert("RGBA"))
        pixels[(pixels == 255).all(2)] = 0
        Image.fromarray(pixels).save(tmp_path / "like.png")
        assert sample.search(like="like.png")[0].figure_id == hit.figure_id


def test_the_image_alone_is_read_from_a_request_in_numpy_as_in_torch(sample):
    request, model = "Circles joined by curved arrows, a state_machine’s loop", sample.index.models.image
    light = model.reader()(request)
    cosines = sample.index.fields["image"].cosines(light)
    assert "Repair" in sample.index.rows([np.nanargmax(cosines)], ["title"])[0]["title"]
    assert light @ text_tower.TextTower(model.name, model.revision)(request) > 0.99
    pictures = [sample.browse(Filters(with_image=True))[0].image]
    assert model.embedder(1)(pictures)[0] @ model.embedder(10**6)(pictures)[0] > 0.98


def test_it_says_when_nothing_fits(sample, run):
    real, absurd = (sample.search(text)[0] for text in (FEDERATED, "recipe for banana bread"))
    assert real.fits and not absurd.fits and real.score > 2 * absurd.score
    assert not sample.search("recipe for banana bread", mode="caption")[0].fits
    result = run("search", "recipe for banana bread", "--release", sample.folder, "--json")
    assert "Nothing in this release fits" in result.stderr and '"fits": false' in result.stdout


def test_a_name_finds_its_papers_and_a_word_that_is_also_a_surname_does_not(bank, animals):
    searcher = bank(
        paper("a", {}, {"figure_caption": "a funnel"}, authors=["José M. Núñez-Ruiz", "Wei Long"]),
        paper("b", {"figure_context": ["As Núñez-Ruiz shows."]}, authors=["Lee, Ann"]),
        *(paper(f"word{n}", {"figure_caption": "long chains and a funnel"}) for n in range(3)),
    )
    for name in ("jose nunez-ruiz", "papers by José M. Núñez-Ruiz", "Long, Wei", "Long et al."):
        assert papers_of(searcher.search(name)) == ["a", "a"], name
    assert papers_of(searcher.search("Núñez-Ruiz"))[:3] == ["a", "a", "b"]
    assert papers_of(searcher.search("Ann Lee's figures")) == ["b"]
    assert searcher.search("a funnel by Wei Long")[0].figure_id == "a_fig2"
    assert named_in("a 3D funnel by Wei Long", searcher.index.words).rest == "3D funnel"
    for words in ("long", "Long chains"):
        assert searcher.search(words)[0].paper_id.startswith("word")
    assert not searcher.search("Ann Lee", exclude="b")[0].fits


def test_the_graph_s_shape_and_labels_count(bank):
    def figure(arrows, label=None):
        nodes = [{"id": n, "label": label, "bbox": [0, 0, 1, 1]} for n in sorted({*arrows} - {" "})]
        edges = [{"source": a, "target": b, "direction": "forward"} for a, b in arrows.split()]
        return {"graph": {"nodes": nodes, "edges": edges}}

    shapes = [figure("ab bc cd"), figure("ab bc ca"), figure("ab ac bd be"), figure("ab", "Mixer")]
    searcher = bank(paper("p", *shapes))
    found = [searcher.search(text)[0].figure_number for text in ("chain", "feedback loop", "tree", "mixer")]
    assert found == ["1", "2", "3", "4"]


def test_a_draft_gives_its_title_and_is_left_out(sample):
    hits = sample.search(paper=SAMPLE / "gated-memory.pdf", k=20)
    assert hits and not any("Gated Memory" in hit.title for hit in hits)
    assert "Gated Memory" in sample.search(title="Transformers with a gated memory")[0].title


@settings(max_examples=25)
@given(st.text(st.characters(), min_size=1).filter(str.strip), st.sampled_from(MODES))
def test_any_text_is_a_request(sample, text, mode):
    scores = [hit.score for hit in sample.search(text, mode=mode, k=4)]
    assert 0 < len(scores) <= 4 and np.isfinite(scores).all() and scores == sorted(scores, reverse=True)


def test_threads_share_a_searcher(sample):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(sample.search, [FEDERATED] * 4)) == [sample.search(FEDERATED)] * 4


def test_context_inner_words_and_half_typed_words_count(bank, animals):
    searcher = bank(
        paper("a", {"figure_text": "KV cache"}), paper("b", {"figure_context": ["A hypernetwork."]}), *animals
    )
    assert [searcher.search(text)[0].paper_id for text in ("kv caches", "hypernetworks", "hyperne")] == [
        "a",
        "b",
        "b",
    ]


def test_filters(bank, animals):
    searcher = bank(*animals, paper("undated", year=None, venue=None))
    for filters, expected in [
        ({"venue": "demo-vision"}, "otter"),
        ({"venue": "unknown"}, "undated"),
        ({"year": [2022, "2024"]}, "heron lynx"),
        ({"year": "2023-"}, "lynx otter"),
        ({"year": "2020 – 2022"}, "heron"),
        ({"diagram_type": "Pipeline", "license": "cc by 4.0"}, "heron"),
        ({"exclude": ["heron", "a study of the OTTER."]}, "lynx undated"),
        ({"redistributable": True}, "heron otter undated"),
        ({"year": 2022, "venue": "Demo Vision"}, ""),
    ]:
        for mode in MODES:
            assert sorted(papers_of(searcher.search("moves", mode=mode, **filters))) == expected.split()


def test_near_duplicates_fold_into_the_copy_that_passes_the_filters(bank, animals):
    searcher = bank(*animals, paper("copier", {"looks": "heron/1"}, {"looks": "heron/1"}))
    hits = searcher.search("heron")
    assert len(hits) == 3 and (hits[0].figure_id, hits[0].duplicates) == (
        "heron_fig1",
        ["copier_fig1", "copier_fig2"],
    )
    assert papers_of(searcher.search("heron", exclude="heron")).count("copier") == 1
    assert sorted(papers_of(searcher.search(like_figure="copier_fig1"))) == ["lynx", "otter"]


def test_only_the_very_same_figure_is_folded_within_a_paper(bank):
    same = paper("p", {"looks": "one"}, {"looks": "one"}, {"image_hash": sha256(b"one")})
    hits = bank(same).search("caption")
    assert sorted((hit.figure_number, hit.duplicates) for hit in hits) == [("1", ["p_fig2"]), ("3", [])]


def test_the_staged_search_is_exact_and_filters_before_it_cuts(bank):
    random = np.random.default_rng(0)

    def text():
        return " ".join(f"w{n}" for n in random.integers(300, size=12))

    papers = [
        paper(
            f"p{n}",
            *({"figure_caption": text()} for _ in range(3)),
            title=text(),
            abstract=text(),
            year=2020 + n % 2,
        )
        for n in range(260)
    ]
    index = bank(*papers).index
    rows, owners = np.arange(len(index)), np.array(index.table["paper_id"].to_pylist())
    for filters in Filters(), Filters(year=2021):
        queries = {
            field: random.standard_normal(256, np.float32) for field in ("title", "abstract", "caption")
        }
        allowed = index.facets.allowed(filters)
        survivors = set(owners[allowed])
        for field, keep in ("title", 100), ("abstract", 10):
            cosines = dict(zip(owners, index.fields[field].cosines(queries[field], rows), strict=True))
            survivors = sorted(survivors, key=cosines.get)[-keep:]
        found = ranking.staged(index, queries, allowed, 3).rows
        assert found.tolist() == rows[np.isin(owners, survivors)].tolist()


def test_rows_with_next_to_no_text_are_still_searched(bank):
    bare = {"figure_caption": "Figure 1.", "figure_context": [], "figure_text": ""}
    searcher = bank(paper("bare", bare, title=None, authors=None))
    assert papers_of(searcher.search("anything")) == ["bare"]
    for mode in ("caption", "hierarchical"):
        with pytest.raises(UserError, match="no captions"):
            searcher.search("anything", mode=mode)


def test_a_batch_gives_one_hit_a_line(bank, animals, run, tmp_path):
    bank(*animals)
    lines = ['{"query": "the otter"}', "", '{"query": "the heron", "file": "ignored.pdf"}']
    (tmp_path / "requests.txt").write_bytes("\r\n".join(lines).encode("utf-16"))
    hits = list(
        map(json.loads, run("search", "--batch", "requests.txt", "--json", "-k", 2).stdout.splitlines())
    )
    assert [(hit["query"], hit["paper_id"]) for hit in hits[::2]] == [
        ("the otter", "otter"),
        ("the heron", "heron"),
    ]
    expected = {
        "figure_id": "heron_fig1",
        "page": 1,
        "figure_number": "1",
        "link": "https://example.org/heron",
    }
    assert hits[2].items() >= expected.items() and hits[2]["pdf_sha256"] == animals[0]["pdf_sha256"]
    assert "Author heron" in hits[2]["credit"] and hits[2]["score"] > hits[3]["score"]
    for name, text in {
        "plain.txt": "the otter\n\nthe heron\n",
        "capitals.jsonl": '{"Query": "the otter", "title": null}\n{"QUERY": "the heron"}',
        "sheet.CSV": "My requests\n\nID;Query\n1;the otter\n;\n2;the heron\n",
    }.items():
        (tmp_path / name).write_text(text)
        again = run("search", "--batch", name, "--json", "-k", 2).stdout
        assert list(map(json.loads, again.splitlines())) == hits, name


def test_a_loaded_row_s_values_make_a_request(sample, tmp_path):
    figure_id = sample.browse(Filters(with_image=True))[-1].figure_id
    (tmp_path / "figure.webp").write_bytes(sample.index.image(figure_id))
    with Image.open(tmp_path / "figure.webp") as image:
        hits = sample.search(like=image, title=None, abstract=None)
    assert hits[0].figure_id == figure_id and hits == sample.search(like="figure.webp")
    with pytest.raises(UserError, match="there is no file"):
        sample.search(like="missing.png")


def test_a_request_loads_only_the_models_that_it_needs(sample, monkeypatch):
    figure_id = sample.browse(Filters(with_image=True))[0].figure_id
    monkeypatch.delattr(image_model.ImageModel, "reader")
    monkeypatch.delattr(image_model.ImageModel, "embedder")
    assert sample.search(FEDERATED, mode="caption") and sample.search(title=FEDERATED)
    monkeypatch.delattr(text_model.LocalModel, "embedder")
    assert sample.search(like_figure=figure_id)


def test_a_private_copy_says_so_and_control_characters_stay_text(bank, run):
    bank(paper("closed", {"figure_caption": "Figure 1: \x1b[2J"}, license=None), kind="private")
    output = run("search", "anything").stdout
    assert "may not be redistributed" in output and "\\x1b[2J" in output


def test_bad_input_gets_one_clear_line(bank, animals, run, tmp_path):
    bank(*animals)
    (tmp_path / "junk").write_text('{"query": 3}')
    (tmp_path / "array").write_text('[\n {"query": "x"}\n]')
    (tmp_path / "fenced").write_text('```\n{"query": "x"}\n```')
    (tmp_path / "indented").write_text('{\n "query": "x"\n}')
    (tmp_path / "repr").write_text(str({"query": "x"}))
    for words, message in [
        ([" "], "the request is empty"),
        (["x" * 30_000], "20,000 characters at most"),
        (["x", "--venue", "ICLR"], "no venue 'ICLR'; it has Demo Vision, MockML"),
        (["x", "--year", "soon"], "no year 'soon'"),
        (["x", "--exclude", "nobody"], "'nobody'"),
        (["x", "--year", 2022, "--venue", "Demo Vision"], "no diagram passes these filters"),
        (["x", "--mode", "deep"], "no mode 'deep'"),
        (["x", "-k", 0], "from 1 to 1,000"),
        (["x", "--release", "nowhere"], "no release at"),
        (["--like", "junk"], "cannot be read as an image"),
        (["--like", "junk", "--mode", "caption"], "does not look at pictures"),
        (["--like-figure", "nothing"], "no diagram 'nothing'"),
        (["--paper", "junk"], "cannot read junk"),
        (["--batch", "junk"], "junk line 1"),
        (["--batch", "array"], "is a JSON array"),
        (["--batch", "fenced"], "line 1: it is not a JSON object"),
        (["--batch", "indented"], "line 1: it is not a JSON object"),
        (["--batch", "repr"], "line 1: it is not a JSON object"),
    ]:
        result = run("search", *words)
        assert (result.exit_code, result.stdout) == (1, "") and message in result.stderr
        assert len(result.stderr.splitlines()) == 1
