"""What each column means, in Markdown, for the card and the Croissant file."""

from typing import Any

from datasets import Image, List

MEANINGS = {
    "figure_id": "Names the figure for good: its paper's id, then its number.",
    "image": "The figure without its caption, lossless. Null on a link-only row and in `candidates`.",
    "paper_id": "The paper's OpenReview id, DOI or arXiv id, else its PDF's hash.",
    "figure_number": "As printed, such as `3` or `A.4`.",
    "figure_caption": "The whole caption.",
    "figure_context": "The paragraphs that cite the figure.",
    "figure_text": "The words inside the figure. Withheld whenever the licence gate withholds the image.",
    "page": "The PDF's page, from 1.",
    "bbox": "`[x0, y0, x1, y1]` in points from the top left of the page as shown.",
    "width": "Of the image, in pixels.",
    "height": "Of the image, in pixels.",
    "image_size": "Of the encoded image, in bytes.",
    "image_hash": "A 256-bit perceptual fingerprint, in hexadecimal.",
    "pixels_sha256": "A hash of the exact pixels.",
    "reproduced": "Whether the caption credits the figure to another source.",
    "clip_label": "Zero-shot CLIP's label: `diagram`, `plot`, `photo` or `other`.",
    "clip_confidence": "The probability of that label.",
    "clip_scores": "The zero-shot probability of each label.",
    "clip_resolution": "The side, in pixels, of the closest look that the encoder took.",
    "head_label": "The label of the trained head, where the recipe has one.",
    "diagram_probability": "The head's probability that the figure is a diagram.",
    "diagram_type": "The head's guess: `architecture`, `pipeline`, `graph` or `concept`.",
    "votes": "The answer of each model that was asked to judge the figure.",
    "cascade_path": "The rule that decided the figure.",
    "fate": "`kept`, `dropped`, or `pending` while a judge has yet to answer.",
    "overruled": "The cascade's own `fate` and `cascade_path`, where a maintainer overruled them.",
    "duplicate_of": "The earliest kept near-identical figure of another paper.",
    "repeat": "`figure` or `paper` if the row repeats an earlier one. It is then in no test protocol.",
    "title": "The paper's title.",
    "abstract": "The paper's abstract.",
    "authors": "The paper's authors, in order.",
    "author_ids": "Their ids on the platform.",
    "venue": "The conference or journal.",
    "year": "The venue's year.",
    "decision": "The decision in one word, such as `accepted` or `rejected`. Null is not a rejection.",
    "decision_text": "The decision in the venue's own words.",
    "tldr": "The authors' one-line summary.",
    "keywords": "The authors' keywords.",
    "areas": "The paper's subject areas.",
    "scores": "The reviewers' scores.",
    "cdate": "The day on which the paper was submitted to the platform.",
    "platform": "Where the paper came from, such as OpenReview.",
    "platform_id": "The paper's id there.",
    "doi": "The paper's DOI.",
    "arxiv_id": "The paper's arXiv id.",
    "bibtex": "The entry to cite the paper by.",
    "source_url": "Where the paper can be found.",
    "pdf_sha256": "The hash of the PDF that the figure was cut from.",
    "license": "The paper's licence as an SPDX id. Null if it is not known.",
    "license_source": "Where that licence was read.",
    "redistributable": "Whether the image may be passed on.",
    "restriction": "Why it may not be.",
    "link_only": "Whether this release lacks the image.",
}


def type_name(feature: Any) -> str:
    if isinstance(feature, List):
        return f"list of {type_name(feature.feature)}"
    if isinstance(feature, dict):
        return "struct"
    return "image" if isinstance(feature, Image) else feature.dtype.rstrip("0123456789")
