"""Ask one vision-language model, behind an OpenAI-compatible endpoint, what a figure is."""

import base64
import io
import json
import re
from collections.abc import Sequence
from typing import Any

import openai
from PIL import Image

from diagrambank_builder.cascade.settings import Endpoint, Judge
from diagrambank_builder.classify.settings import LABELS

MAX_SIDE = 2048
_ANSWER = re.compile(
    rf"(?:<think>.*</think>)?[\s\"'`*{{]*(?:(?:answer|label)[\s\"*]*:[\s\"*]*)?"
    rf"(?:an? )?({'|'.join(LABELS)})[\s\"'`*}}.!]*",
    re.IGNORECASE | re.DOTALL,
)


class NoVote(Exception):
    """A call that gave no vote. The message says why."""


class EndpointDown(NoVote):
    """A failure that has nothing to do with the figure."""


class BadRequest(NoVote):
    """The fault may be the image's, or that of every call, as when the account is out of credit."""


def parse(reply: str) -> str | None:
    """The label, if the reply is one label and nothing else."""
    match = _ANSWER.fullmatch(reply.strip())
    return match[1].lower() if match else None


def as_data_url(image: bytes) -> str:
    picture, png = Image.open(io.BytesIO(image)), io.BytesIO()
    picture.thumbnail((MAX_SIDE, MAX_SIDE))
    picture.save(png, "PNG", compress_level=3)  # not every server reads WebP
    return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()


class Client:
    def __init__(self, judge: Judge, endpoint: Endpoint) -> None:
        self.judge = judge
        self.api = openai.AsyncOpenAI(
            base_url=endpoint.base_url,
            api_key=endpoint.key(),
            timeout=endpoint.timeout,
            max_retries=endpoint.retries,
        )

    async def takes_images(self) -> bool:
        """Whether it answers at all about a blank image, which no server can object to."""
        Image.new("RGB", (224, 224), "white").save(blank := io.BytesIO(), "PNG")
        try:
            await self.ask(as_data_url(blank.getvalue()))
        except NoVote as reason:
            return not isinstance(reason, BadRequest | EndpointDown)
        return True

    async def ask(self, image_url: str) -> str:
        if label := parse(await self.reply([image_url], self.judge.prompt)):
            return label
        raise NoVote("the answer is not one label")

    async def reply(self, image_urls: Sequence[str], prompt: str) -> str:
        images: list[Any] = [{"type": "image_url", "image_url": {"url": url}} for url in image_urls]
        try:
            reply = await self.api.chat.completions.create(
                model=self.judge.model,
                messages=[{"role": "user", "content": [*images, {"type": "text", "text": prompt}]}],
                max_completion_tokens=self.judge.max_tokens,
                temperature=openai.omit if self.judge.temperature is None else self.judge.temperature,
            )
            choice = reply.choices[0]
            text, refused = choice.message.content or "", choice.message.refusal
        except openai.APIStatusError as error:
            detail = error.body.get("message") if isinstance(error.body, dict) else None
            # Servers echo keys, whole or in part, when they refuse them.
            shown = (
                "" if error.status_code in (401, 403) else str(detail or "").replace(self.api.api_key, "…")
            )
            failure = BadRequest if error.status_code in (400, 413, 422) else EndpointDown
            raise failure(f"HTTP {error.status_code} {shown[:160]}".strip()) from None
        except openai.APIConnectionError as error:
            raise EndpointDown(
                "timed out" if isinstance(error, openai.APITimeoutError) else "no connection"
            ) from None
        except (json.JSONDecodeError, AttributeError, IndexError, TypeError):
            raise EndpointDown("the reply is no chat completion") from None
        if refused or choice.finish_reason == "content_filter":
            raise NoVote("refused")
        if choice.finish_reason == "length":
            raise NoVote("cut off at max_tokens")
        return str(text)
