import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from diagrambank_common.errors import UserError
from diagrambank_common.files.tables import read_table, read_text, table_bytes


@given(
    st.text().filter(lambda text: not {"\0", "\ufeff"} & set(text[:2])),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
@example("0.pdf,naïve Müller β\r\n1.pdf,Şahin Nguyễn\r\n", "utf-8")
@example("file,title\r\n0.pdf,– the 3D the €5\r\n", "utf-8")
def test_unicode_is_never_taken_for_another_encoding(tmp_path_factory, text, encoding):
    (path := tmp_path_factory.getbasetemp() / "any.txt").write_bytes(text.encode(encoding))
    assert read_text(path) == text


@pytest.mark.parametrize("data", [b"PK\x03\x04\x81\x8d\xff", "file,title".encode("utf-16-le")])
def test_what_is_not_text_is_refused(tmp_path, data):
    (tmp_path / "papers.csv").write_bytes(data)
    with pytest.raises(UserError, match="save it as UTF-8"):
        read_text(tmp_path / "papers.csv")


def test_a_file_name_that_is_not_utf8_can_be_written(tmp_path):
    (path := tmp_path / "guessed.csv").write_bytes(table_bytes(["file"], [{"file": "caf\udce9.pdf"}]))
    assert [line.cells for line in read_table(path, "file")] == [{"file": "caf\\udce9.pdf"}]
