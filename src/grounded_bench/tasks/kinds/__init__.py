"""The built-in kinds of task. They register as any plugin's would."""

from collections.abc import Callable

from grounded_bench.hookspecs import hookimpl


@hookimpl
def register_kinds(register: Callable[[str, str], None]) -> None:
    for name, place in {
        "choice": "choice:ChoiceKind",
        "cloze": "cloze:ClozeKind",
        "generation": "generation:GenerationKind",
        "minimal_pair": "sentences:MinimalPairKind",
        "sentence_choice": "sentences:SentenceChoiceKind",
        "matching": "matching:MatchingKind",
        "similarity": "similarity:SimilarityKind",
        "ranking": "similarity:RankingKind",
    }.items():
        register(name, f"{__name__}.{place}")
    register("surprisal", "grounded_bench.surprisal.kind:SurprisalKind")
