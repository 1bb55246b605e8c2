import pytest

import fake_sources
from diagrambank_builder.sources.base import SourceContext
from diagrambank_builder.sources.registry import source_of
from diagrambank_common.progress import silent


@pytest.fixture(autouse=True)  # so that no test can reach a real service
def fake():
    with fake_sources.serving() as fake:
        yield fake


@pytest.fixture
def notes():
    return []


@pytest.fixture
def connect(notes, tmp_path):
    def connect(argument, **context):
        return source_of(argument)(SourceContext(tmp_path / "work", notes.append, silent, **context))

    return connect


@pytest.fixture
def listed(connect):
    """The wanted papers, by id."""

    def listed(*arguments, **context):
        with connect(arguments[0], **context) as source:
            return {paper.id: paper for paper in source.list_papers(arguments).wanted}

    return listed


@pytest.fixture
def fetched(connect):
    """By id, each paper's bytes, or the reason why they did not come."""

    def fetched(*arguments, **context):
        with connect(arguments[0], **context) as source:
            outcomes = source.fetch(source.list_papers(arguments).wanted)
            return {paper.id: getattr(pdf, "reason", None) or pdf.read_bytes() for paper, pdf in outcomes}

    return fetched
