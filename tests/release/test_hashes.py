import os
import time

import pytest

from diagrambank import sha256
from diagrambank_common.files import hashes
from diagrambank_common.files.hashes import Hashes


@pytest.fixture
def reads(monkeypatch):
    paths, sha256_of = [], hashes.sha256_of
    monkeypatch.setattr(hashes, "sha256_of", lambda path: paths.append(path) or sha256_of(path))
    return paths


@pytest.fixture
def settled(tmp_path, monkeypatch):
    """A file whose last write lies more than a tick back."""
    monkeypatch.setattr(hashes, "SETTLING_NS", 20_000_000)
    (path := tmp_path / os.fsdecode(b"caf\xe9.pdf")).write_bytes(b"one")
    time.sleep(0.03)
    return path


def test_a_file_that_has_not_changed_is_read_once(settled, reads):
    known = Hashes()
    assert [known.of(settled), known.of(settled)] == [sha256(b"one")] * 2 and len(reads) == 1


@pytest.mark.parametrize("in_place", [True, False])
def test_a_change_shows_though_the_size_and_the_date_are_the_same(settled, in_place):
    known, before = Hashes(), settled.stat()
    known.of(settled)
    (written := settled if in_place else settled.with_name("other")).write_bytes(b"two")
    os.utime(written, ns=(before.st_atime_ns, before.st_mtime_ns))
    written.replace(settled)
    assert known.of(settled) == sha256(b"two")


def test_a_file_that_was_just_written_is_not_trusted_to_stay(tmp_path):
    (path := tmp_path / "a.pdf").write_bytes(b"one")
    os.utime(path, (0, 0))
    assert (known := Hashes()).of(path) == sha256(b"one") and not known.known


def test_a_file_that_changes_while_it_is_read_is_not_remembered(settled, monkeypatch):
    monkeypatch.setattr(hashes, "sha256_of", lambda path: path.write_bytes(b"two") and sha256(b"one"))
    (known := Hashes()).of(settled)
    assert not known.known
