"""The cascade as a build runs it: gather the votes that are needed, then give each figure its verdict."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from diagrambank import Row
from diagrambank_builder.cascade.rules import calls_needed, decide
from diagrambank_builder.cascade.settings import Endpoint, Settings
from diagrambank_builder.cascade.votes import Votes
from diagrambank_common.errors import UserError
from diagrambank_common.progress import Progress
from diagrambank_release.duplicates.near_duplicates import FINGERPRINT_COLUMNS

_EVIDENCE = (
    *("figure_id", "paper_id", "pixels_sha256", *FINGERPRINT_COLUMNS, "votes"),
    *("clip_label", "clip_confidence", "clip_scores", "diagram_probability"),
)


@dataclass
class JudgeReport:
    """What the judges had to be asked, and how it went."""

    figures: int = 0
    fewest_calls: int = 0
    most_calls: int = 0
    calls: int = 0
    unanswered: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class Cascade:
    settings: Settings
    votes: Votes

    def check_keys(self) -> None:
        """A missing key should fail in the first second, and not after every figure is scored."""
        for judge in self.settings.judges.values():
            if judge.endpoint:
                judge.endpoint.key()

    def undecided(self, figures: Iterable[Row]) -> list[Row]:
        if not self.settings.judges:
            return []
        waiting = (f for f in figures if decide(f, self.settings, self._answers(f)).awaits)
        return [{name: figure[name] for name in _EVIDENCE} for figure in waiting]

    def estimate(self, undecided: list[Row]) -> JudgeReport:
        needed = [calls_needed(figure, self.settings, self._answers(figure)) for figure in undecided]
        return JudgeReport(len(undecided), sum(low for low, _ in needed), sum(high for _, high in needed))

    def ask_judges(
        self,
        undecided: list[Row],
        image_of: Callable[[Row], bytes | None],
        max_calls: int | None,
        progress: Progress,
    ) -> JudgeReport:
        report = self.estimate(undecided)
        if undecided:
            from diagrambank_builder.cascade.panel import Panel  # the API client is slow to import

            self.votes.check()
            panel = Panel(self.settings, self._endpoints(), self.votes, image_of, max_calls)
            panel.ask(undecided, progress)
            report.calls, report.unanswered = panel.calls, panel.unanswered
        return report

    def decided(self, figure: Row) -> Row:
        """The figure with its verdict. While a vote is missing, an earlier verdict stands."""
        answers = self._answers(figure)
        verdict = decide(figure, self.settings, answers)
        if verdict.awaits and figure["fate"] != "pending":
            return figure
        votes = []
        for name in verdict.consulted:
            model, prompt = self.settings.judges[name].identity
            votes.append({"judge": name, "model": model, "prompt": prompt, "label": answers[name]})
        # Votes that were paid for stay with the row, whether or not this verdict rests on them.
        counted = {(vote["model"], vote["prompt"]) for vote in votes}
        votes += [
            v | {"judge": "former"} for v in figure["votes"] if (v["model"], v["prompt"]) not in counted
        ]
        return figure | {"fate": verdict.fate, "cascade_path": verdict.cascade_path, "votes": votes}

    def _answers(self, figure: Row) -> dict[str, str]:
        return self.votes.answers(figure, self.settings)

    def _endpoints(self) -> dict[str, Endpoint]:
        endpoints = {}
        for name, judge in self.settings.judges.items():
            if not (endpoint := judge.endpoint or self.votes.endpoint(judge)):
                raise UserError(
                    f"the judge {judge.model} has no `base_url`: name it in a recipe, with --recipe"
                )
            endpoints[name] = endpoint
        return endpoints
