"""The same job done with the usual library, or the least that it can cost.

Each runs as a whole program beside a command, so each imports only what it needs, and nothing of ours.
"""

import hashlib
import json
import os
import tarfile
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path


def only_import(module: str) -> None:
    import_module(module)


def _files(release: str, candidates: bool) -> list[str]:
    """The shards with every figure's text, or else those with the images."""
    shards = json.loads(Path(release, "manifest.json").read_bytes())["shards"]
    return [
        f"{release}/{shard['path']}"
        for shard in shards
        if shard["kind"] == ("candidates" if candidates else "images")
    ]


def hash_files(release: str) -> None:
    for path in filter(Path.is_file, Path(release).rglob("*")):
        with path.open("rb") as file:
            hashlib.file_digest(file, "sha256")


def read_candidates(release: str) -> None:
    import pyarrow.parquet as pq

    pq.read_table(_files(release, candidates=True), partitioning=None)


def query(release: str, sql: str, candidates: bool) -> None:
    """`rows` in the query is the release's candidates, or else its shards with images."""
    import duckdb

    with duckdb.connect("peer.duckdb") as db:
        db.read_parquet(_files(release, candidates), hive_partitioning=False).create_view("rows")
        db.execute(sql).fetchall()


def _samples(release: str) -> Iterator[tuple[dict, bytes]]:
    import pyarrow.parquet as pq

    for path in _files(release, candidates=False):
        for batch in pq.ParquetFile(path).iter_batches(100):
            yield from ((row, image["bytes"]) for row in batch.to_pylist() if (image := row.pop("image")))


def write_tars(release: str) -> None:
    import webdataset

    with webdataset.ShardWriter("peer-%06d.tar", maxsize=2**30, verbose=0) as tars:
        for number, (row, image) in enumerate(_samples(release)):
            members = {"json": json.dumps(row, default=str).encode(), "txt": row["figure_caption"]}
            tars.write({"__key__": str(number), "webp": image, **members})


def write_images(release: str) -> None:
    Path("peer").mkdir()
    for number, (_, image) in enumerate(_samples(release)):
        Path("peer", f"{number}.webp").write_bytes(image)


def read_published(folder: str, images: bool) -> None:
    with Path(folder, "data.jsonl").open("rb") as lines:
        for line in lines:
            json.loads(line)
    for path in Path(folder).glob("data/*.tar.gz") if images else ():
        with tarfile.open(path, "r|gz") as archive:
            for member in archive:
                archive.extractfile(member).read()


def upload(repo: str, release: str) -> None:
    from huggingface_hub import create_repo, upload_folder

    create_repo(repo, repo_type="dataset")
    upload_folder(repo_id=repo, folder_path=release, repo_type="dataset")


def download(repo: str) -> None:
    from huggingface_hub import snapshot_download

    snapshot_download(repo, repo_type="dataset", local_dir="peer")


def squash(repo: str) -> None:
    from huggingface_hub import super_squash_history

    super_squash_history(repo, repo_type="dataset")


def list_notes(venue_id: str, pdfs: int) -> None:
    from openreview.api import OpenReviewClient

    client = OpenReviewClient(os.environ["OPENREVIEW_API_BASEURL_V2"])
    if not pdfs:
        client.get_all_notes(content={"venueid": venue_id}, details="replies")
        return
    for note in client.get_notes(content={"venueid": venue_id}, details="replies", limit=pdfs):
        client.get_pdf(note.id)


def load_models(text: str, image: str) -> None:
    import open_clip
    from sentence_transformers import SentenceTransformer

    SentenceTransformer(text)
    open_clip.create_model(f"local-dir:{image}")
    open_clip.get_tokenizer(f"local-dir:{image}")
