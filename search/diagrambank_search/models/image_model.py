"""Embed pictures, and requests for pictures, with the classifier's open_clip encoder."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from diagrambank_builder.classify import checkpoints
from diagrambank_builder.classify.settings import Settings
from diagrambank_search.models.device import on_device
from diagrambank_search.models.light.siglip import Siglip, light_siglip

if TYPE_CHECKING:
    from diagrambank_builder.classify.model.passes import EncoderPass
    from diagrambank_search.models.text_tower import TextTower

NONE = "none"
FEW = 24  # pictures that NumPy has embedded by the time that torch is ready


class ImageModel:
    """Each tower is loaded when it is first needed: most searches need only the one that reads text."""

    def __init__(self, name: str) -> None:
        self.name, self.revision = name, checkpoints.current_revision(name)
        self.identity = f"open_clip@{self.revision}"

    def embedder(self, count: int = 1) -> Callable[[Sequence[Image.Image]], np.ndarray]:
        """A function from pictures to unit vectors, which threads may share. It will be given `count`."""
        if count <= FEW and (light := self._light()):
            return light.see
        from diagrambank_builder.classify.model import pixels

        encoder = on_device(_image_tower, self.name, self.revision)

        def embed(pictures: Sequence[Image.Image]) -> np.ndarray:
            squares = [pixels.square(np.array(picture), encoder.side, "squash") for picture in pictures]
            return on_device(encoder.take, squares, range(len(squares)))

        return embed

    def reader(self) -> Callable[[str], np.ndarray]:
        """A function from a request to the unit vector of the picture that it describes."""
        if light := self._light():
            return light.read
        return partial(on_device, on_device(_text_tower, self.name, self.revision))

    def _light(self) -> Siglip | None:
        return light_siglip(checkpoints.weights_of(self.name, self.revision), self.revision)


@cache
def _image_tower(name: str, revision: str) -> "EncoderPass":
    from diagrambank_builder.classify.model.encoder import Encoder
    from diagrambank_builder.classify.model.passes import EncoderPass

    encoder = Encoder(Settings(model=name, revision=revision))
    return EncoderPass(encoder, encoder.side, [])


@cache
def _text_tower(name: str, revision: str) -> "TextTower":
    from diagrambank_search.models.text_tower import TextTower

    return TextTower(name, revision)
