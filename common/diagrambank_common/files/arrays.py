"""Named arrays in a safetensors file. The library itself would map the whole file, and then copy from it."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from diagrambank_common.files.atomic import replacing

_TYPES = {"F32": "<f4", "I64": "<i8", "I32": "<i4", "I16": "<i2", "U16": "<u2", "I8": "i1", "U8": "u1"}
_MAX_HEADER = 100 << 20


class Arrays:
    """It raises `ValueError` if the file is cut short, or is of another kind."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            length = min(int.from_bytes(file.read(8), "little"), _MAX_HEADER)
            self._start, self._header, size = 8 + length, json.loads(file.read(length)), file.seek(0, 2)
        self._header.pop("__metadata__", None)
        if self._start + max(entry["data_offsets"][1] for entry in self._header.values()) != size:
            raise ValueError(f"{path} is cut short")

    @staticmethod
    def write(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
        from safetensors.numpy import save

        with replacing(path) as out:
            out.write(save({name: np.ascontiguousarray(array) for name, array in arrays.items()}))

    def __contains__(self, name: str) -> bool:
        return name in self._header and self._header[name]["dtype"] in _TYPES

    def read(self, name: str, start: int = 0, end: int | None = None) -> np.ndarray:
        """An array, or a slice of a flat one. The file is closed again, so even Windows can delete it."""
        entry = self._header[name]
        array = np.empty(entry["shape"] if end is None else end - start, _TYPES[entry["dtype"]])
        with self.path.open("rb") as file:
            file.seek(self._start + entry["data_offsets"][0] + start * array.itemsize)
            file.readinto(array.reshape(-1).view(np.uint8).data)
        return array

    def mapped(self) -> dict[str, np.ndarray]:
        """Every array without a copy, for as long as the file stays."""
        whole, arrays = np.asarray(np.memmap(self.path, mode="r")), {}
        for name in filter(self.__contains__, self._header):
            entry = self._header[name]
            data = whole[self._start :][slice(*entry["data_offsets"])]
            arrays[name] = data.view(_TYPES[entry["dtype"]]).reshape(entry["shape"])
        return arrays
