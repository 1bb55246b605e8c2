"""A recipe's `[cascade]` table."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, HttpUrl, model_validator

from diagrambank import sha256
from diagrambank_common.errors import UserError
from diagrambank_common.web.model_apis import key_in
from diagrambank_release.format.manifest import Strict

PROMPT = """\
This image is a figure from a research paper. Which one of these is it?

diagram: a designed schematic, such as an architecture, pipeline, flowchart, graph or conceptual sketch. \
It may hold photos, plots or text as parts, so long as the schematic takes about half of the figure or more.
plot: data graphics, heatmaps and embeddings included.
photo: natural, rendered or generated images, and grids of them.
other: prompts, dialogues, code, tables, equations or screenshots.

Answer with exactly one word: diagram, plot, photo or other."""

Probability = Annotated[float, Field(ge=0, le=1)]


def _without_secrets(url: str) -> str:
    parsed = HttpUrl(url)
    if parsed.username or parsed.password or parsed.query:
        raise ValueError("must hold no login or query: put the key in the variable that `key_env` names")
    return url


class Endpoint(Strict):
    """How to reach a judge. It never enters a release, so no release can send your key or images anywhere."""

    base_url: Annotated[str, AfterValidator(_without_secrets)]
    key_env: Annotated[str, Field(pattern=r"^[A-Z_][A-Z0-9_]*$")] | None = None
    concurrency: Annotated[int, Field(ge=1, le=256)] = 8
    timeout: Annotated[float, Field(gt=0, le=3600)] = 120
    retries: Annotated[int, Field(ge=0, le=10)] = 3

    def key(self) -> str:
        """Only the variable that the recipe names is read, so no other key can stray to this endpoint."""
        if not (key := key_in(self.key_env) if self.key_env else "no-key"):
            raise UserError(f"a judge needs its key: set the environment variable {self.key_env}")
        return key


class Judge(Strict):
    model: str
    prompt: str = PROMPT
    temperature: float | None = None
    max_tokens: Annotated[int, Field(gt=0)] = 2048  # a reasoning model's thoughts count too
    endpoint: Endpoint | None = Field(None, exclude=True)

    @model_validator(mode="before")
    @classmethod
    def _gather_endpoint(cls, table: object) -> object:
        """A recipe writes the endpoint's keys beside the judge's own."""
        if isinstance(table, dict) and (keys := table.keys() & Endpoint.model_fields.keys()):
            own = {key: value for key, value in table.items() if key not in keys}
            return {**own, "endpoint": {key: table[key] for key in keys}}
        return table

    @property
    def identity(self) -> tuple[str, str]:
        """With an image, this keys a vote."""
        return self.model, sha256(self.prompt.encode())[:16]


class Settings(Strict):
    rule: Literal["doubt", "tiers"] = "doubt"
    doubt: tuple[Probability, Probability] = (0.1, 0.9)
    threshold: Probability = 0.5
    tier2_below: Probability = 0.7
    voters: Annotated[tuple[Judge, ...], Field(max_length=2)] = ()
    arbiter: Judge | None = None

    @property
    def judges(self) -> dict[str, Judge]:
        voters = {f"voter_{number}": voter for number, voter in enumerate(self.voters, 1)}
        return voters | ({"arbiter": self.arbiter} if self.arbiter else {})

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.doubt[0] <= self.threshold <= self.doubt[1]:
            raise ValueError(f"`threshold` must lie within `doubt`, which is {list(self.doubt)}")
        if self.arbiter and len(self.voters) < 2:
            raise ValueError("an arbiter needs two voters")
        if self.rule == "tiers" and not self.arbiter:
            raise ValueError("the tiers rule needs two voters and an arbiter")
        if len({judge.identity for judge in self.judges.values()}) < len(self.judges):
            raise ValueError("two judges with one model and prompt would be one vote: change either")
        return self
