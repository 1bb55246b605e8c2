"""Made-up papers, laid out as OpenReview lays out each venue's year. It does not read `venues.toml`."""

import hashlib
from dataclasses import dataclass, field
from datetime import UTC, datetime

SPELT_OUT = {"CC BY 4.0": "Creative Commons Attribution 4.0 International (CC BY 4.0)"}


def made_up_pdf(text):
    """Enough of a PDF to be downloaded. It has no pages."""
    return f"%PDF-1.4\n% {text}\n{'%' * 200}\n%%EOF\n".encode()


@dataclass
class Paper:
    venue: str
    year: int
    number: int
    pdf: bytes
    id: str = ""
    title: str = ""
    status: str = "accepted"  # or rejected, withdrawn, desk_rejected, undecided
    license: str | None = "CC BY 4.0"  # only the second generation shows one
    authors: tuple = ("Ann Lee", "Bo Wu")
    scores: tuple = (6, 8, 3)
    link: str | None = None  # the note's `pdf`, if not the usual; "" for none
    content: dict = field(default_factory=dict)  # more fields, or others
    extra: dict = field(default_factory=dict)  # likewise, for the note itself

    def __post_init__(self):
        self.id = self.id or hashlib.sha1(f"{self.venue}{self.year}{self.number}".encode()).hexdigest()[:10]
        self.title = self.title or f"Paper {self.number} of {self.venue} {self.year}"

    @property
    def api(self):
        return 1 if self.year < {"ICLR": 2024, "NeurIPS": 2023}.get(self.venue, 0) else 2

    @property
    def group(self):
        track = "conference" if self.year == 2017 else "Conference"
        return "TMLR" if self.venue == "TMLR" else f"{self.venue}.cc/{self.year}/{track}"

    def note(self):
        summary = "TLDR" if self.api == 2 else "one-sentence_summary" if self.year == 2022 else "TL;DR"
        area = "Please_choose_the_closest_area_that_your_submission_falls_into"
        content = {
            "title": self.title,
            "abstract": f"We study {self.title}.",
            "authors": list(self.authors),
            "authorids": ["~Ann_Lee1", "bo@example.org"],
            "keywords": ["pruning", "vision"],
            summary: "Less is more.",
            "primary_area" if self.api == 2 else area: "vision, audio and language",
            "pdf": f"/pdf/{hashlib.sha1(self.pdf).hexdigest()}.pdf" if self.link is None else self.link,
            "_bibtex": f"@inproceedings{{\nlee{self.number},\ntitle={{{self.title}}},\n"
            f"author={{{' and '.join(self.authors)}}},\nyear={{{self.year}}}\n}}",
        }
        in_form = self.venue == "TMLR" and self.year < 2024
        if in_form and self.license:
            content["license"] = SPELT_OUT.get(self.license, self.license)
        invitation, status = self._v2_status() if self.api == 2 else self._v1_status()
        note = self._note(self.id, f"{self.group}/-/{invitation}", content | status | self.content)
        note |= {"number": self.number, "replyto": None, "tcdate": _ms(self.year - 1, 9)}
        note |= {"cdate": note["tcdate"]} if self.year != 2017 else {}
        note |= {"pdate": _ms(self.year, 2)} if self.status in ("accepted", "withdrawn") else {}
        note |= {"license": self.license} if self.api == 2 and self.license and not in_form else {}
        return note | self.extra

    def _v2_status(self):
        name = f"{self.venue} {self.year}"
        conference, journal = {
            "accepted": (("", f"{name} poster"), ("", "Accepted by TMLR")),
            "rejected": (("/Rejected_Submission", f"Submitted to {name}"), ("/Rejected", "Rejected by TMLR")),
            "withdrawn": (
                ("/Withdrawn_Submission", f"{name} Conference Withdrawn Submission"),
                ("/Retracted_Acceptance", "Retracted by Authors"),
            ),
            "desk_rejected": (
                ("/Desk_Rejected_Submission", f"{name} Conference Desk Rejected Submission"),
                ("/Desk_Rejected", "Desk rejected by TMLR"),
            ),
            "undecided": (
                ("/Submission", f"{name} Conference Submission"),
                ("/Under_Review", "Under review"),
            ),
        }[self.status]
        suffix, words = journal if self.venue == "TMLR" else conference
        return "Submission", {"venueid": self.group + suffix, "venue": words}

    def _v1_status(self):
        name = f"{self.venue} {self.year}"
        invitation = {"withdrawn": "Withdrawn_Submission", "desk_rejected": "Desk_Rejected_Submission"}.get(
            self.status, "submission" if self.year == 2017 else "Blind_Submission"
        )
        accepted, rejected = {
            "ICLR 2017": (f"{name} Poster", f"Submitted to {name}"),
            "ICLR 2021": (f"{name} Spotlight", None),
            "ICLR 2022": (f"{name} Oral", f"{name} Submitted"),
            "ICLR 2023": (f"{name} notable top 5%", f"Submitted to {name}"),
            "NeurIPS 2021": (f"{name} Poster", f"{name} Submitted"),
            "NeurIPS 2022": (f"{name} Accept", f"{name} Submitted"),
        }.get(name, (None, None))
        words = {"accepted": accepted, "withdrawn": accepted, "rejected": rejected}.get(self.status)
        return invitation, {"venue": words, "venueid": self.group} if words else {}

    def replies(self):
        paper = f"{'Paper' if self.api == 1 or self.venue == 'TMLR' else 'Submission'}{self.number}"
        at = f"{self.group}/-/{paper}" if self.year < 2020 else f"{self.group}/{paper}/-"
        review = f"{at.replace('Paper', 'paper')}/official/review" if self.year == 2017 else None
        review = review or f"{at}/{'Review' if self.venue == 'TMLR' else 'Official_Review'}"
        key = "recommendation" if (self.venue, self.year) in (("ICLR", 2022), ("ICLR", 2023)) else "rating"
        key = {"ICML": "overall_recommendation", "TMLR": "audience"}.get(self.venue, key)
        replies = [(review, {key: s if self.year > 2024 else f"{s}: so we say"}) for s in self.scores]
        replies.append((f"{at}/Public_Comment", {"rating": "1: no review", "decision": "Reject"}))
        words = {"accepted": "Accept (Poster)", "withdrawn": "Accept (Poster)", "rejected": "Reject"}
        if self.status in words and self.year != 2017:
            invitation = {2018: f"{self.group}/-/Acceptance_Decision", 2019: f"{at}/Meta_Review"}
            key = "recommendation" if self.year == 2019 else "decision"
            replies.append((invitation.get(self.year, f"{at}/Decision"), {key: words[self.status]}))
        licensed = {"license": "CC BY 4.0"} if self.api == 2 else {}
        return [
            self._note(f"{self.id}r{number}", *reply) | {"replyto": self.id, "number": number} | licensed
            for number, reply in enumerate(replies, 1)
        ][::-1]

    def _note(self, name, invitation, content):
        note = {"id": name, "forum": self.id, "readers": ["everyone"]}
        if self.api == 1:
            return note | {"invitation": invitation, "content": content}
        wrapped = {
            key: value if isinstance(value, dict) else {"value": value} for key, value in content.items()
        }
        return note | {"invitations": [invitation, f"{self.group}/-/Edit"], "content": wrapped, "version": 2}


def _ms(year, month):
    return int(datetime(year, month, 21, 12, tzinfo=UTC).timestamp() * 1000)
