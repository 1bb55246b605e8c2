"""The pictures that people have lately searched by. They stay in memory, so that an address can name one."""

from threading import Lock

from diagrambank import sha256
from diagrambank_common.errors import UserError
from diagrambank_search.pictures import encoded, open_picture

MOST, SIDE = 32, 1024


class Gone(UserError):
    pass


class Uploads:
    def __init__(self) -> None:
        self._pictures: dict[str, bytes] = {}
        self._lock = Lock()

    def add(self, data: bytes) -> str:
        name, picture = sha256(data)[:16], encoded(open_picture(data), "PNG", SIDE)
        with self._lock:
            older = [item for item in self._pictures.items() if item[0] != name]
            self._pictures = dict([*older, (name, picture)][-MOST:])
        return name

    def __getitem__(self, name: str) -> bytes:
        if not (picture := self._pictures.get(name)):
            raise Gone("the server no longer holds the picture of this search: choose it again")
        return picture
