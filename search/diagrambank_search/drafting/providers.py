"""Gemini and OpenAI-compatible APIs, through their own SDKs, which also read their base URLs' variables."""

import base64
from collections.abc import Sequence
from typing import Any, Protocol

from diagrambank_common.errors import UserError
from diagrambank_common.web.model_apis import key_in

TIMEOUT_SECONDS = 600


class Provider(Protocol):
    """Exemplars are PNG files' bytes. An empty result means that the reply held none."""

    name: str
    key_variable: str
    spec_model: str
    image_model: str

    def write(self, model: str, prompt: str, exemplars: Sequence[bytes]) -> str: ...

    def draw(self, model: str, prompt: str, exemplars: Sequence[bytes]) -> bytes: ...


class Gemini:
    name, key_variable = "gemini", "GEMINI_API_KEY"
    spec_model, image_model = "gemini-3.8-flash", "gemini-3-pro-image"

    def write(self, model: str, prompt: str, exemplars: Sequence[bytes]) -> str:
        return _text_of(self._ask(model, prompt, exemplars, {}))

    def draw(self, model: str, prompt: str, exemplars: Sequence[bytes]) -> bytes:
        config = {"response_modalities": ["TEXT", "IMAGE"], "image_config": {"aspect_ratio": "16:9"}}
        parts = self._ask(model, prompt, exemplars, config)
        images = [part.inline_data.data for part in parts if part.inline_data and part.inline_data.data]
        if not images and (said := _text_of(parts)):
            raise _declined(model, said)
        return images[-1] if images else b""

    def _ask(self, model: str, prompt: str, exemplars: Sequence[bytes], config: Any) -> list[Any]:
        from google.genai import Client, types

        options = types.HttpOptions(
            timeout=1000 * TIMEOUT_SECONDS, retry_options=types.HttpRetryOptions(attempts=3)
        )
        contents: Any = [
            prompt,
            *(types.Part.from_bytes(data=png, mime_type="image/png") for png in exemplars),
        ]
        config = config | {"automatic_function_calling": {"disable": True}}
        with Client(vertexai=False, api_key=key_in(self.key_variable), http_options=options) as client:
            reply = client.models.generate_content(model=model, contents=contents, config=config)
        if reply.prompt_feedback and reply.prompt_feedback.block_reason:
            raise _declined(model, reply.prompt_feedback.block_reason.value)
        if not reply.candidates:
            return []
        candidate = reply.candidates[0]
        if candidate.finish_reason not in (None, types.FinishReason.STOP):
            raise _declined(model, candidate.finish_reason.value)
        return [part for part in (candidate.content and candidate.content.parts) or () if not part.thought]


def _text_of(parts: Sequence[Any]) -> str:
    return "".join(part.text or "" for part in parts).strip()


class OpenAI:
    name, key_variable = "openai", "OPENAI_API_KEY"
    spec_model, image_model = "gpt-6.1-terra", "gpt-image-2.6-flare"

    def write(self, model: str, prompt: str, exemplars: Sequence[bytes]) -> str:
        urls = [f"data:image/png;base64,{base64.b64encode(png).decode()}" for png in exemplars]
        content = [
            {"type": "text", "text": prompt},
            *({"type": "image_url", "image_url": {"url": url}} for url in urls),
        ]
        with self._client() as client:
            reply = client.chat.completions.create(
                model=model, messages=[{"role": "user", "content": content}]
            )
        if not reply.choices:
            return ""
        choice = reply.choices[0]
        if choice.message.refusal or choice.finish_reason in ("content_filter", "length"):
            raise _declined(model, choice.message.refusal or choice.finish_reason)
        return (choice.message.content or "").strip()

    def draw(self, model: str, prompt: str, exemplars: Sequence[bytes]) -> bytes:
        files = [(f"exemplar-{number}.png", png, "image/png") for number, png in enumerate(exemplars, 1)]
        options = {"model": model, "prompt": prompt, "size": "1536x1024"}
        with self._client() as client:
            reply = client.images.edit(image=files, **options) if files else client.images.generate(**options)
        if reply.data and reply.data[0].url and not reply.data[0].b64_json:
            raise UserError(f"{model} sent a link, which is not followed: have the endpoint send b64_json")
        return base64.b64decode(reply.data[0].b64_json or "") if reply.data else b""

    def _client(self) -> Any:
        import openai

        return openai.OpenAI(api_key=key_in(self.key_variable), timeout=TIMEOUT_SECONDS)


def _declined(model: str, reason: str) -> UserError:
    return UserError(
        f"{model} declined or broke off ({reason[:300]}): reword the request, or try another model"
    )


PROVIDERS: tuple[Provider, ...] = (Gemini(), OpenAI())


def choose(name: str) -> Provider | None:
    """`auto` is the first whose key is set. None means that nothing is to be drawn."""
    for provider in PROVIDERS:
        if name in ("auto", provider.name) and key_in(provider.key_variable):
            return provider
        if name == provider.name:
            raise UserError(f"--provider {name} needs its key: set {provider.key_variable}")
    return None
