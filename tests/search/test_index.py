import json
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import huggingface_hub
import psutil
import pytest

from diagrambank_builder.classify.model import precision
from diagrambank_common import extras
from diagrambank_common.errors import UserError
from diagrambank_release.format.release import Release
from diagrambank_release.maintain.removal import take_down
from diagrambank_search.index.update import update
from diagrambank_search.models import text_model
from diagrambank_search.models.device import on_device
from diagrambank_search.models.light.bert import Bert
from diagrambank_search.searcher import Searcher
from fake_judges import Reply
from made_up_rows import files_of, paper, release_of
from tiny_encoder import tiny_encoder


def held(searcher):
    return b"".join(files_of(searcher.folder / ".index").values())


def test_a_paper_is_embedded_once_and_only_what_is_new(bank, animals, apis, tmp_path):
    figures = [{"figure_caption": f"Figure {n}: view {n}"} for n in (1, 2, 3)]
    searcher = bank(paper("stoat", *figures, abstract="We watch a stoat."))
    assert apis.embedded().count("On stoat") == apis.embedded().count("We watch a stoat.") == 1
    assert searcher.index.summary()["vectors"] == {"title": 1, "abstract": 1, "caption": 3, "story": 3}

    apis.calls.clear()
    release_of(searcher.folder, animals[:1])
    assert searcher.search("heron")[0].paper_id == "heron"
    assert all("heron" in text for text in apis.embedded())
    assert len(list((searcher.folder / ".index").glob("*/"))) == 1


def test_another_model_gets_its_own_vectors_and_is_remembered(bank, animals, tmp_path):
    folder = bank(*animals).folder
    assert update(folder, text="api:other").embedded == {"texts": 12, "images": 0}
    assert update(folder).models.text.name == "other"
    assert update(folder, text="api:words").embedded["texts"] == 0
    for seed in (0, 1):  # the same name, with other weights
        assert update(folder, image=tiny_encoder(tmp_path / "tiny", seed)).embedded["images"] == 2
    assert Searcher(folder).search("otter")[0].paper_id == "otter"


@pytest.mark.parametrize("rows", [False, True])
def test_a_takedown_leaves_no_trace_in_the_index(bank, animals, apis, run, rows):
    searcher = bank(paper("mole", {"figure_text": "secretword"}, title="Tunnels"), *animals)
    thumbnail = searcher.index.thumbnail("mole_fig1")
    assert thumbnail in held(searcher) and b"secretword" in held(searcher)
    assert run("takedown", "mole", "--reason", "asked", *["--rows"] * rows).exit_code == 0
    assert thumbnail not in held(searcher) and b"secretword" not in held(searcher)

    apis.calls.clear()
    found = {hit.paper_id: hit.has_image for hit in searcher.search("tunnels")}
    assert found.get("mole") is (None if rows else False)
    assert not any("heron" in text for text in apis.embedded())
    assert (b"Tunnels" in held(searcher)) is not rows


def test_a_takedown_during_indexing_is_not_undone(bank, animals, apis, tmp_path):
    folder = bank(*animals).folder
    apis.script["embed"] = lambda call: (
        apis.script.clear() or (take_down(folder, "otter", "asked", "rows") and None)
    )
    index = update(folder, text="api:other")
    assert index.holding(["otter_fig1", "heron_fig1"]) == ["heron_fig1"]
    assert b"otter" not in b"".join(files_of(folder / ".index").values())


def test_a_downloaded_text_model_loads_without_the_hub(sample, monkeypatch):
    text_model.text_model(text_model.DEFAULT).embedder(10**6)  # downloads it, on a fresh machine
    text_model.light_bert.cache_clear()
    asked = []
    monkeypatch.setattr(
        huggingface_hub.get_session(), "send", lambda request, **options: asked.append(request)
    )
    text_model._load.cache_clear()
    model, texts = text_model.text_model(text_model.DEFAULT), ["a loop", "Über 模型 " * 200]
    light, full = model.embedder(1), model.embedder(10**6)
    assert isinstance(light, Bert) and (light(texts) * full(texts)).sum(1).min() > 0.999 and not asked


def test_a_first_search_and_a_few_new_papers_need_no_torch(sample, animals, tmp_path):
    release_of(tmp_path / "diagrambank", animals)
    code = "import sys, diagrambank; print(diagrambank.search('a heron')[0].paper_id, 'torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["heron", "False"]


def test_on_apple_s_gpu_every_model_runs_on_one_thread(monkeypatch):
    monkeypatch.setattr(precision, "best_device", lambda: "mps")
    everyone = threading.Barrier(3)
    with ThreadPoolExecutor(3) as pool:
        threads = pool.map(lambda _: (everyone.wait(), on_device(threading.get_ident))[1], range(3))
    assert len(set(threads)) == 1


@pytest.mark.parametrize(("most", "status"), [(10, 400), (32, 413)])
def test_an_endpoint_gets_no_more_texts_a_call_than_it_takes(bank, apis, most, status):
    refusal = Reply({"error": {"message": "too many inputs"}}, status)
    apis.script["embed"] = lambda call: len(json.loads(call.body)["input"]) > most and refusal
    searcher = bank(paper("many", *({"figure_caption": f"view v{n}"} for n in range(60))))
    assert searcher.search("view v57", mode="caption")[0].figure_id == "many_fig58" and len(apis.calls) < 30


def test_a_change_remakes_only_its_shard_s_segment_and_no_file_stays_open(bank, animals):
    def segments():
        return {path: path.stat().st_mtime_ns for path in searcher.index.folder.iterdir()}

    searcher = bank(*animals)
    before, (stale, *_) = segments(), searcher.search("heron")
    held = [file.path for file in (*psutil.Process().open_files(), *psutil.Process().memory_maps())]
    assert not any(str(searcher.folder) in path for path in held)
    release_of(searcher.folder, [paper("egret", year=2022)])
    assert len(before.items() - segments().items()) == len(segments().items() - before.items()) == 1
    with pytest.raises(UserError, match="search again"):
        _ = stale.image


def test_a_running_searcher_outlives_another_model_s_index(bank, animals):
    searcher = bank(*animals)
    update(searcher.folder, text="api:other")
    assert searcher.search("otter")[0].paper_id == "otter" and searcher.index.models.text.name == "other"


def test_a_copy_s_index_forgets_a_takedown_even_if_it_cannot_be_opened(bank, animals, tmp_path, monkeypatch):
    searcher = bank(*animals)
    thumbnail, home = searcher.index.thumbnail("otter_fig1"), searcher.folder / ".index"
    home.rename(tmp_path / "aside")  # as is another user's, which the takedown does not reach
    take_down(searcher.folder, "otter", "asked", "rows")
    (tmp_path / "aside").rename(home)
    monkeypatch.delenv("DIAGRAMBANK_EMBEDDINGS_URL")
    with pytest.raises(UserError, match="needs its endpoint"):
        update(searcher.folder)
    assert thumbnail not in held(searcher) and b"otter" not in held(searcher)


def test_a_file_that_a_search_is_reading_holds_up_no_takedown(bank, animals, monkeypatch):
    searcher, unlink, refusals = bank(*animals), Path.unlink, [PermissionError()] * 2

    def as_on_windows(path, **options):
        if path.suffix == ".safetensors" and refusals:
            raise refusals.pop()
        unlink(path, **options)

    monkeypatch.setattr(Path, "unlink", as_on_windows)
    take_down(searcher.folder, "otter", "asked", "rows")
    assert not refusals and b"otter" not in held(searcher)


def test_a_text_model_without_its_tokenizer_is_refused(sample, tmp_path):
    skipped = shutil.ignore_patterns("tokenizer.json", "vocab.txt")
    folder = shutil.copytree(sample.index.models.text.folder, tmp_path / "model", ignore=skipped)
    with pytest.raises(UserError, match="tokenizer"):
        text_model.text_model(str(folder)).embedder()


def test_forgetting_needs_no_model_library():
    code = "import sys, diagrambank_release.index.forget; print({'torch', 'Stemmer'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_damaged_index_is_rebuilt_and_none_is_pickled_or_listed(bank, animals, run):
    folder = bank(*animals).folder
    files = files_of(folder / ".index")
    assert not any(data.startswith(b"\x80") for data in files.values())
    assert not any(".index" in file.path for file in Release.open(folder).manifest.listed())
    for name in files:
        if "/" in name:
            (folder / ".index" / name).write_bytes(files[name][: len(files[name]) // 2])
            assert Searcher(folder).search("otter")[0].paper_id == "otter", name


def test_a_read_only_release_is_indexed_in_the_cache(animals, tmp_path, monkeypatch):
    folder = release_of(tmp_path / "diagrambank", animals).folder
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(os, "access", lambda path, mode: path != folder)  # root may write anywhere
    assert update(folder, "api:words", "none").folder.is_relative_to(tmp_path / "cache")
    assert not (folder / ".index").exists()


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply({"error": {"message": "bad key sk-secret"}}, 401), "check DIAGRAMBANK_EMBEDDINGS_KEY"),
        (Reply({"error": {"message": "no such model, sk-secret"}}, 404), "no such model"),
        (Reply({"data": [{"index": 0, "embedding": [1.0]}]}), "not what its API should give"),
        (Reply(b"<html>"), "not what its API should give"),
    ],
)
def test_an_endpoint_s_fault_is_one_line_without_the_key(
    bank, animals, apis, run, monkeypatch, reply, message
):
    searcher = bank(*animals)
    monkeypatch.setenv("DIAGRAMBANK_EMBEDDINGS_KEY", "sk-secret")
    apis.script["embed"] = lambda call: reply
    result = run("index", "--text-model", "api:other")
    assert result.exit_code == 1 and message in result.stderr and len(result.stderr.splitlines()) == 1
    assert apis.calls[-1].key == "sk-secret" and "sk-secret" not in result.output
    apis.script.clear()
    assert json.loads(run("index", "--json").stdout)["embedded"]["texts"] == 0  # still the old model
    assert b"sk-secret" not in held(searcher) and apis.url.encode() not in held(searcher)


def test_a_release_with_nothing_to_search_says_so(tmp_path):
    folder = release_of(tmp_path / "diagrambank", [paper("refused", decision="rejected")]).folder
    with pytest.raises(UserError, match="no kept diagram"):
        update(folder)


@pytest.mark.parametrize("command", ["index", "search", "serve", "mcp", "generate"])
def test_each_command_names_the_missing_extra(run, monkeypatch, command):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    result = run(command)
    assert (
        result.exit_code == 1 and "`search` extra" in result.stderr and len(result.stderr.splitlines()) == 1
    )
