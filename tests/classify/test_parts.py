import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from diagrambank_builder.classify.model import precision
from diagrambank_builder.classify.model.head import DIAGRAM, TYPESET, Head, Look, project
from diagrambank_builder.classify.scores import Opinions, Scores, scores_from, settled
from diagrambank_builder.classify.settings import SHIPPED_HEAD
from diagrambank_common.threads import threaded

HEAD = Head.load(SHIPPED_HEAD)


@given(st.integers(1, 4), st.integers(1, 6))
def test_threads_keep_order_and_read_a_bounded_way_ahead(threads, ahead):
    taken = []
    source = (taken.append(number) or number for number in range(30))
    for number, result in enumerate(threaded(str, source, threads, ahead)):
        assert result == str(number)
        assert len(taken) <= number + ahead
    assert number == 29


@given(st.integers(1, 40), st.integers(1, 999))
def test_a_projection_has_the_same_bits_alone_and_in_company(rows, width):
    features, vectors = np.split(np.random.default_rng(rows).random((rows + 8, width), np.float32), [rows])
    alone = np.vstack([project(row[None], vectors) for row in features])
    assert np.array_equal(project(features, vectors), alone)
    assert np.allclose(alone, features @ vectors.T, rtol=1e-4)


@given(st.lists(st.lists(st.integers(0, 999), unique=True, max_size=30), max_size=6))
def test_captions_are_read_by_tf_idf_with_the_same_bits_alone_and_in_company(figures):
    for rows, outputs in zip(figures, HEAD.read(figures, [False] * len(figures)), strict=True):
        assert np.array_equal(outputs, HEAD.read([rows], [False])[0])
        norm = max(np.linalg.norm(HEAD.rarity[rows]), HEAD.least_norm)
        expected = HEAD.bias + HEAD.term_weights[rows].sum(0) / norm
        assert np.allclose(outputs, expected, atol=1e-4)


@given(st.lists(st.floats(-1e6, 1e6), min_size=8, max_size=8))
def test_the_label_is_diagram_exactly_from_one_half(outputs):
    [scores] = scores_from(np.full((1, 4), 0.25), np.array([outputs]), 224)
    assert 0 <= scores.diagram_probability <= 1
    assert (scores.head_label == "diagram") == (scores.diagram_probability >= 0.5)


@pytest.mark.parametrize(
    ("head", "clip", "verdict"),
    [
        *[(0.001, 0.001, True), (0.001, 0.3, False), (0.1, 0.001, False), (None, 0.001, False)],
        *[(0.999, 0.9, True), (0.999, 0.8, False), (0.9, 0.99, False)],
        *[(0.001, None, True), (0.02, None, False), (0.999, None, False)],
    ],
)
def test_only_what_every_opinion_is_sure_of_is_settled(head, clip, verdict):
    assert settled(Scores(clip and {"diagram": clip}, head, None, None, 112)) is verdict


def test_the_two_sizes_are_averaged_and_a_glance_is_not():
    opinions, clip = Opinions(2), np.full((2, 4), 0.25)
    opinions.add(Look(112, [1], is_glance=True), [0, 1], None, np.full((2, 8), 50.0))
    opinions.add(Look(112), [0, 1], clip, np.full((2, 8), 3.0))
    [scores] = opinions.add(Look(224), [1], clip[:1], np.full((1, 8), -3.0))
    assert scores.diagram_probability == 0.5


def log_odds(caption, typeset=False):
    return HEAD.read([HEAD.look_up(caption, 600, 300)], [typeset])[0, -1, DIAGRAM]


@pytest.mark.parametrize(
    "caption",
    [
        "图3 系统总体架构",
        "図2 提案手法の概要",
        "Рис. 1. Архитектура системы",
        "Abbildung 1: Überblick über den Ablauf",
    ],
)
def test_a_caption_in_another_language_speaks_for_its_diagram(caption):
    assert log_odds(caption) > log_odds("") > log_odds("图6 准确率曲线") - 0.1


def test_a_caption_that_the_head_cannot_read_is_no_evidence():
    assert log_odds("Σχήμα 1: Το σύστημα") == log_odds("")
    assert log_odds("Kuva 1: Järjestelmän data") == pytest.approx(log_odds(""), abs=0.5)


def test_plain_type_speaks_against_a_diagram():
    assert log_odds("Figure 1", typeset=True) == pytest.approx(log_odds("Figure 1") + TYPESET)


@pytest.mark.parametrize("kind", [precision.Int8Linear, precision.PackedLinear])
@given(st.sampled_from([torch.float32, torch.bfloat16]), st.integers(0, 20))
def test_int8_stays_close_for_loud_quiet_and_silent_tokens(kind, dtype, seed):
    torch.manual_seed(seed)
    layer = torch.nn.Linear(64, 32, bias=False).requires_grad_(False)
    tokens = torch.randn(1, 4, 64) * torch.tensor([1000, 1, 0.001, 0]).view(1, 4, 1)
    error = kind(layer, dtype)(tokens.to(dtype)) - layer(tokens)
    assert (error.norm(dim=2) <= 0.03 * layer(tokens).norm(dim=2)).all()


def test_the_largest_products_do_not_saturate_without_vnni(monkeypatch):
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", "AVX2")
    layer = torch.nn.Linear(64, 32, bias=False).requires_grad_(False)
    layer.weight.fill_(1)
    assert torch.allclose(precision.PackedLinear(layer, torch.float32)(torch.ones(4, 64)), torch.tensor(64.0))


def test_precision_follows_the_hardware_and_the_limits_set_on_it(monkeypatch):
    def chosen(instructions, quantisable=True):
        monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: dict.fromkeys(instructions.split(), True))
        best = precision.best_precision("auto", "cpu", quantisable)
        layers = torch.nn.Sequential(torch.nn.Linear(8, 8))
        torch.nn.init.ones_(layers[0].weight)
        if best != "int8":
            return "floats", precision.float_type(best)
        precision.quantise(layers, torch.float32)
        return f"up to {1 / layers[0].scale[0]:.0f}", precision.float_type(best)

    for name in precision._LIMITS:
        monkeypatch.delenv(name, raising=False)
    newest = "avx2 avx512_vnni avx512_bf16"
    assert chosen(newest) == ("up to 126", torch.bfloat16)
    assert chosen("avx2 avx512_vnni") == ("up to 126", torch.float32)
    assert precision.recorded_name("int8") == "int8"
    assert chosen(newest, quantisable=False) == ("floats", torch.bfloat16)
    assert chosen("avx2") == chosen("avx2 avx_vnni") == ("up to 63", torch.float32)
    assert [*map(precision.recorded_name, ("int8", "fp32"))] == ["int8-7bit", "fp32"]
    assert chosen("neon") == ("floats", torch.float32)
    assert precision.best_precision("auto", "cuda", quantisable=True) == "fp16"
    for name, limit in {"ATEN_CPU_CAPABILITY": "avx2", "ONEDNN_MAX_CPU_ISA": "AVX2"}.items():
        with monkeypatch.context() as limited:
            limited.setenv(name, limit)
            assert chosen(newest) == ("up to 63", torch.float32)
            assert chosen(newest, quantisable=False) == ("floats", torch.float32)
