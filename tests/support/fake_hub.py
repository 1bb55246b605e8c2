"""A Hugging Face Hub for datasets, on loopback, for the real `huggingface_hub` and `datasets` to talk to.

with serving(tmp_path) as hub:
    hub.put("org/name", {"data/train.parquet": b"..."})
    datasets.load_dataset("org/name")
"""

import base64
import hashlib
import io
import json
import logging
import os
import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from uuid import uuid4

import datasets
import huggingface_hub
import pytest
from flask import Flask, abort, make_response, request, send_file
from huggingface_hub import HfFileSystem, RepoCard, constants
from werkzeug.serving import make_server

TOKEN = "hf_loopback"
LARGE = (".parquet", ".png", ".webp", ".jpg", ".tar", ".gz", ".zip")
API = "/api/datasets/<org>/<name>"


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def refuse(status, message, code=None):
    abort(make_response({"error": message}, status, {"X-Error-Code": code} if code else {}))


@dataclass
class Repo:
    commits: dict = field(default_factory=dict)  # each a dict of hashes by path
    branches: dict = field(default_factory=dict)
    tags: dict = field(default_factory=dict)
    blobs: dict = field(default_factory=dict)  # bytes by hash
    large: dict = field(default_factory=dict)  # the name that each LFS blob was committed under
    made_with: dict = field(default_factory=dict)

    def commit(self, files, deleted=()):
        tree = self.commits.get(self.branches.get("main"), {}) | files
        self.large |= {digest: path for path, digest in files.items() if path.endswith(LARGE)}
        commit = sha256(uuid4().bytes)[:40]
        self.commits[commit] = {path: digest for path, digest in tree.items() if path not in deleted}
        self.branches["main"] = commit
        return commit

    def store(self, data):
        self.blobs[sha256(data)] = data
        return sha256(data)

    def resolve(self, revision):
        commit = (self.branches | self.tags).get(revision, revision)
        return commit if commit in self.commits else refuse(404, "Revision not found", "RevisionNotFound")

    def entry(self, path, digest):
        data = self.blobs.get(digest, b"")
        entry = {"type": "file", "path": path, "size": len(data)}
        if digest in self.large:
            return entry | {"oid": digest[:40], "lfs": {"oid": digest, "size": len(data), "pointerSize": 130}}
        return entry | {"oid": hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()}


class FakeHub:
    def __init__(self):
        self.repos = {}
        self.requests = []  # (method, path)
        self.sent = []  # (path in the repo, bytes of it that were sent)
        self.uploaded = []  # the hashes of LFS blobs
        self.most_files = 100  # in a commit. The Hub only advises this, and may time out beyond it
        self.late = 0  # if set, a commit is answered with a timeout, and lands this many seconds later
        # Hooks that get (method, path). What they return, if anything, is the answer.
        self.before = self.after = lambda method, path: None

    def put(self, repo, files, deleted=(), tag=None):
        """Commit any files, as bytes by path, making the repo if need be. Returns the commit."""
        found = self.repos.setdefault(repo, Repo())
        commit = found.commit({path: found.store(data) for path, data in files.items()}, deleted)
        found.tags |= {tag: commit} if tag else {}
        return commit

    def files(self, repo, revision="main"):
        found = self.repos[repo]
        return {path: found.blobs[digest] for path, digest in found.commits[found.resolve(revision)].items()}

    def head(self, repo):
        return self.repos[repo].branches["main"]

    def forget_traffic(self):
        for log in (self.requests, self.sent, self.uploaded):
            log.clear()

    def repo(self, org, name, writing=False):
        if writing and request.headers.get("Authorization") != f"Bearer {TOKEN}":
            refuse(403, "Forbidden: you must use a write token")
        return self.repos.get(f"{org}/{name}") or refuse(404, "Repository not found", "RepoNotFound")


def _reading(app, hub):
    @app.get(API)
    @app.get(f"{API}/revision/<path:revision>")
    def info(org, name, revision="main"):
        repo = hub.repo(org, name)
        commit = repo.resolve(revision)
        return {
            "id": f"{org}/{name}",
            "sha": commit,
            "siblings": [{"rfilename": p} for p in repo.commits[commit]],
        }

    def entries(repo, revision):
        files = repo.commits[repo.resolve(revision)]
        folders = {str(parent) for path in files for parent in PurePosixPath(path).parents[:-1]}
        return [
            *({"type": "directory", "path": path, "size": 0, "oid": "0" * 40} for path in sorted(folders)),
            *(repo.entry(path, digest) for path, digest in sorted(files.items())),
        ]

    @app.get(f"{API}/tree/<revision>")
    @app.get(f"{API}/tree/<revision>/<path:folder>")
    def tree(org, name, revision, folder="."):
        depth = None if request.args.get("recursive", "").lower() == "true" else 1
        found = [
            entry
            for entry in entries(hub.repo(org, name), revision)
            if PurePosixPath(folder) in PurePosixPath(entry["path"]).parents[:depth]
        ]
        return found or refuse(404, f"{folder} does not exist", "EntryNotFound")

    @app.post(f"{API}/paths-info/<revision>")
    def paths_info(org, name, revision):
        paths = request.json["paths"] if request.is_json else request.form.getlist("paths")
        return [entry for entry in entries(hub.repo(org, name), revision) if entry["path"] in paths]

    @app.get("/datasets/<org>/<name>/resolve/<revision>/<path:path>")
    def resolve(org, name, revision, path):
        repo = hub.repo(org, name)
        commit = repo.resolve(revision)
        if (digest := repo.commits[commit].get(path)) not in repo.blobs:
            return (
                {"error": "Archive not found"},
                404,
                {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit},
            )
        etag = digest if digest in repo.large else repo.entry(path, digest)["oid"]
        answer = send_file(io.BytesIO(repo.blobs[digest]), "application/octet-stream", etag=etag)
        answer.headers["X-Repo-Commit"] = commit
        if request.method == "GET":
            hub.sent.append((path, answer.content_length))
        return answer

    @app.get(f"{API}/refs")
    def refs(org, name):
        repo = hub.repo(org, name)

        def listed(kind, names):
            return [{"name": n, "ref": f"refs/{kind}/{n}", "targetCommit": c} for n, c in names.items()]

        # A tag is annotated: its target is the tag's own object, and not its commit.
        annotated = {tag: sha256(f"{tag} {commit}".encode())[:40] for tag, commit in repo.tags.items()}
        branches, tags = listed("heads", repo.branches), listed("tags", annotated)
        return {"branches": branches, "tags": tags, "converts": [], "pullRequests": []}


def _writing(app, hub):
    @app.post("/api/repos/create")
    def create():
        repo = f"{request.json['organization']}/{request.json['name']}"
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            refuse(401, "Invalid username or password.")
        url = {"url": f"{request.host_url}datasets/{repo}"}
        if repo in hub.repos:
            return url | {"error": "You already created this dataset repo"}, 409
        hub.put(repo, {".gitattributes": b"*.parquet filter=lfs diff=lfs merge=lfs -text\n"})
        hub.repos[repo].made_with = request.json
        return url

    @app.post("/api/validate-yaml")
    def validate():
        card = RepoCard(request.json["content"]).data
        if card.get("license") == "other" and not re.fullmatch("[a-z0-9.-]+", card.get("license_name") or ""):
            return {"errors": [{"message": '"license_name" is required, in lower case'}]}, 400
        return {}

    @app.post(f"{API}/preupload/<revision>")
    def preupload(org, name, revision):
        repo = hub.repo(org, name, writing=True)
        tree = repo.commits[repo.resolve(revision)]
        ignored = request.json.get("gitIgnore", repo.blobs.get(tree.get(".gitignore"), b"").decode()).split()

        def mode(path):
            entry = repo.entry(path, tree[path]) if path in tree else {}
            return {
                "path": path,
                "uploadMode": "lfs" if path.endswith(LARGE) else "regular",
                "shouldIgnore": any(map(PurePosixPath(path).match, ignored)),
                "oid": entry.get("lfs", entry).get("oid"),
            }

        return {"files": [mode(file["path"]) for file in request.json["files"]]}

    @app.post("/datasets/<org>/<name>.git/info/lfs/objects/batch")
    def batch(org, name):
        repo = hub.repo(org, name, writing=True)

        def action(oid):
            upload = {"href": f"{request.host_url}storage/{org}/{name}/{oid}"}
            return {} if oid in repo.blobs else {"actions": {"upload": upload}}

        return {"objects": [item | action(item["oid"]) for item in request.get_json(force=True)["objects"]]}

    @app.put("/storage/<org>/<name>/<oid>")
    def upload(org, name, oid):
        if sha256(request.get_data()) != oid:
            refuse(400, "The upload does not match its hash")
        hub.uploaded.append(hub.repo(org, name).store(request.get_data()))
        return {}

    @app.post(f"{API}/commit/main")
    def commit(org, name):
        repo = hub.repo(org, name, writing=True)
        head, files, deleted = repo.branches["main"], {}, set()
        for line in map(json.loads, request.get_data().splitlines()):
            match line["key"], line["value"]:
                case "header", {"parentCommit": parent} if parent != head:
                    refuse(412, "A commit has happened since. Please refresh and try again.")
                case "file", {"path": path, "content": content}:
                    files[path] = repo.store(base64.b64decode(content))
                case "lfsFile", {"path": path, "oid": oid}:
                    files[path] = oid if oid in repo.blobs else refuse(400, f"{path} was never uploaded")
                case "deletedFile", {"path": path}:
                    if path not in repo.commits[head]:
                        refuse(404, "A file with this name doesn't exist", "EntryNotFound")
                    deleted.add(path)
        if len(files) + len(deleted) > hub.most_files:
            refuse(413, "Too many files in one commit")
        if hub.late:
            threading.Timer(hub.late, repo.commit, [files, deleted]).start()
            refuse(504, "Gateway Timeout")
        made = repo.commit(files, deleted)
        return {"commitUrl": f"{request.host_url}datasets/{org}/{name}/commit/{made}", "commitOid": made}

    @app.post(f"{API}/tag/<revision>")
    def add_tag(org, name, revision):
        repo = hub.repo(org, name, writing=True)
        if request.json["tag"] in repo.tags:
            refuse(409, "Tag reference exists already")
        repo.tags[request.json["tag"]] = repo.resolve(revision)
        return {}

    @app.delete(f"{API}/tag/<tag>")
    def delete_tag(org, name, tag):
        if not hub.repo(org, name, writing=True).tags.pop(tag, None):
            refuse(404, "Revision not found", "RevisionNotFound")
        return {}


def _erasing(app, hub):
    @app.post(f"{API}/super-squash/main")
    def squash(org, name):
        """The worst case: tags and other branches keep their commits, and every LFS blob stays."""
        repo = hub.repo(org, name, writing=True)
        repo.commit({})
        repo.commits = {commit: repo.commits[commit] for commit in (repo.branches | repo.tags).values()}
        return {}

    @app.get(f"{API}/lfs-files")
    def large_files(org, name):
        repo = hub.repo(org, name, writing=True)
        pushed = {"pushedAt": "2027-01-01T00:00:00.000Z"}
        return [
            {
                "fileOid": digest,
                "filename": path,
                "oid": digest[:40],
                "size": len(repo.blobs[digest]),
                **pushed,
            }
            for digest, path in repo.large.items()
        ]

    @app.post(f"{API}/lfs-files/batch")
    def erase(org, name):
        repo = hub.repo(org, name, writing=True)
        for digest in request.json["deletions"]["sha"]:
            del repo.blobs[digest], repo.large[digest]
        return {}


@contextmanager
def serving(scratch):
    """A Hub that this process and its children use in place of the real one, until the block ends."""
    hub, app = FakeHub(), Flask(__name__)
    for routes in (_reading, _writing, _erasing):
        routes(app, hub)

    @app.before_request
    def before():
        hub.requests.append((request.method, request.path))
        return hub.before(request.method, request.path)

    @app.after_request
    def after(answer):
        return make_response(hub.after(request.method, request.path) or answer)

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    hub.url = f"http://127.0.0.1:{server.port}"
    try:
        with pytest.MonkeyPatch.context() as patch:
            _point_at(hub.url, Path(scratch) / "hub-cache", patch)
            yield hub
    finally:
        server.shutdown()
        server.server_close()
        HfFileSystem.clear_instance_cache()


def _point_at(url, cache, patch):
    cache.mkdir(parents=True, exist_ok=True)
    for model in Path(constants.HF_HUB_CACHE).glob("models--*"):  # pinned models still load
        if not (cache / model.name).exists():
            (cache / model.name).symlink_to(model)
    settings = {"HF_ENDPOINT": url, "HF_HUB_CACHE": str(cache), "HF_TOKEN": TOKEN}
    for name, value in (settings | {"HF_HUB_DISABLE_XET": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}).items():
        patch.setenv(name, value)
    patch.setenv("no_proxy", f"127.0.0.1,{os.environ.get('no_proxy', '')}")
    patch.setattr(constants, "ENDPOINT", url)
    patch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}")
    patch.setattr(constants, "HF_HUB_CACHE", str(cache))
    patch.setattr(constants, "HF_HUB_DISABLE_XET", True)
    patch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    patch.setattr(huggingface_hub.hf_api.api, "endpoint", url)
    patch.setattr(datasets.config, "HF_ENDPOINT", url)
    patch.setattr(datasets.config, "HUB_DATASETS_URL", url + "/datasets/{repo_id}/resolve/{revision}/{path}")
    # Or `load_dataset` would call another host, datasets-server.<this one>. A child process must set it too.
    patch.setattr(datasets.config, "USE_PARQUET_EXPORT", False)
    HfFileSystem.clear_instance_cache()
