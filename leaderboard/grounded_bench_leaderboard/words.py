"""Identifiers as words, and long names as short ones, for tables and figures."""

import re
from collections.abc import Collection, Mapping

from grounded_bench import Task

_METRICS = {"calibrated": "calibrated score", "published": "score on published prompts"}
_METRICS |= {name: f"{name} score" for name in ("group", "text", "image")}
_METHODS = {
    "log_likelihood": "likelihood",
    "prompt_logprobs": "likelihood",
    "top_logprobs": "the first token's likelihood",
    "pll_word_l2r": "pseudo-likelihood",
    "pll_original": "pseudo-likelihood, token by token",
    "masked_fill": "filling a mask",
    "sentinel_fill": "filling a gap",
    "generation": "its replies",
    "caption_against_opposite": "matching the caption against its opposite",
    "similarity": "picture-text match",
    "hidden_state_cosine": "hidden states",
    "embedding_cosine": "embeddings",
}
_SPELLINGS = {"auroc": "AUROC", "spearman": "Spearman", "pearson": "Pearson", "pmi": "PMI", "map": "MAP"}
_SPELLINGS |= {
    word: word.upper() for word in ("las", "uas", "upos", "f1", "sov", "svo", "osv", "ovs", "vso", "vos")
}
_SPELLINGS |= {"kendall": "Kendall", "jensen": "Jensen", "shannon": "Shannon", "superglue": "SuperGLUE"}
NUMBERED = re.compile(r"(?i)(checkpoint|ckpt|(?:global[-_])?step|epoch|iter(?:ation)?|v)[-_]?(\d+)(?![.\d])")
"""How the name of a checkpoint starts: its unit, and its number."""


def one_line(text: str) -> str:
    """With single spaces, and no control characters."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", "\N{REPLACEMENT CHARACTER}", " ".join(text.split()))


def in_words(name: str) -> str:
    return " ".join(_SPELLINGS.get(word, word) for word in name.split("_") if word) or name


def metric_in_words(name: str) -> str:
    """A factorial design names an interaction in a region as in `critical.length:voice`."""
    parted = re.sub(r"(?<!\d)\.|\.(?!\d)", ", ", in_words(name))
    return _METRICS.get(name) or re.sub(r":(?=\S)", " \N{MULTIPLICATION SIGN} ", parted)


def method_in_words(method: str) -> str:
    form, reworded, read_by = method.rpartition("_by_")
    return _METHODS.get(read_by, in_words(read_by)) + f", as {in_words(form)}" * bool(reworded)


def size_in_words(parameters: int) -> str:
    unit, letter = (10**9, "B") if parameters >= 999_500_000 else (10**6, "M")
    return f"{parameters / unit:.3g}{letter}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def task_titles(names: Collection[str], installed: Mapping[str, Task]) -> dict[str, str]:
    """Tasks whose titles would be the same keep their names."""
    titles = {
        name: (name in installed and installed[name].spec.title) or capitalised(in_words(name))
        for name in names
    }
    taken = list(titles.values())
    return {name: title if taken.count(title) == 1 else name for name, title in titles.items()}


def shortest_ending(path: str, others: Collection[str]) -> str:
    """Without the owner or the folders, as far as it then differs from the others.

    A folder such as `checkpoint-500` keeps the one above it, which says what was trained.
    """
    parts = _parts(path)
    rivals = [_parts(other) for other in others if other != path]
    for count in range(2 if parts and NUMBERED.match(parts[-1]) else 1, len(parts)):
        if all(rival[-count:] != parts[-count:] for rival in rivals):
            return "/".join(parts[-count:])
    return path


def _parts(path: str) -> list[str]:
    return [part for part in re.split(r"[/\\]", path) if part]


def natural_order(text: str) -> list[int | str]:
    """A key by which `step900` comes before `step1000`."""
    parts = re.split(r"([0-9]{1,18})", text.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]
