"""Registers the built-in kinds of task."""

from __future__ import annotations

from typing import TYPE_CHECKING

from grounded_bench import hookimpl

if TYPE_CHECKING:
    from collections.abc import Callable

    from grounded_bench.tasks.kinds import Kind


@hookimpl
def register_kinds(register: Callable[[str, Kind], None]) -> None:
    from grounded_bench.tasks import kinds, matching, similarity

    register("choice", kinds.ChoiceKind())
    register("cloze", kinds.ClozeKind())
    register("generation", kinds.GenerationKind())
    register("minimal_pair", kinds.MinimalPairKind())
    register("sentence_choice", kinds.SentenceChoiceKind())
    register("matching", matching.MatchingKind())
    register("similarity", similarity.SimilarityKind())
    register("ranking", similarity.RankingKind())
