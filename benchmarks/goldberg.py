"""Goldberg's scores for bert-base-uncased on Gulordava et al.'s pairs, to compare with
`english_agreement`."""

from collections.abc import Sequence
from pathlib import Path

from grounded_bench.data.downloads import Download
from grounded_bench.grading.samples import Sample

SCORES = Download(
    path="english_agreement/gulordava_results_base.txt",
    url="https://raw.githubusercontent.com/yoavg/bert-syntax/a9fa1ac82b47c97590b2ebde6a0c130fde1822eb/results/"
    "gulordava_results_base.txt",
    sha256="eefacd0845b6d6b54107042215e1d0aea82bcc38f6e549ac9bc017faa6839df8",
)


def compared(samples: Sequence[Sample], data_dir: Path) -> tuple[int, list[float]]:
    """How many of his pairs we get right, and how far our log-odds are from the gap between his logits.

    A log-probability is a logit less a constant, so the two gaps are the same quantity.
    """
    lines = SCORES.fetch(data_dir).read_text(encoding="utf-8").splitlines()
    published = [line.split("\t") for line in lines if line.startswith(("True", "False"))]
    ours = [sample for sample in samples if sample.prompt == "goldberg" and sample.tags["goldberg"] == "yes"]
    gaps = []
    for sample, (_, _, right, right_logit, wrong, wrong_logit, _) in zip(ours, published, strict=True):
        scores = dict(zip(sample.answers or (), sample.scores or (), strict=True))
        gaps.append(abs(scores[right] - scores[wrong] - float(right_logit) + float(wrong_logit)))
    return sum(sample.correct == 1 for sample in ours), gaps
