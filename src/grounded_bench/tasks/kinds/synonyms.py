"""The key `synonyms`: further words for a choice, whose probabilities add to its own."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from pydantic import Field

from grounded_bench.errors import BenchError, unknown
from grounded_bench.tasks.kind import Values
from grounded_bench.tasks.kinds.gold import OptionsKind, OptionsSpec, has_repeats
from grounded_bench.tasks.spec import Fault, Texts


class SynonymsSpec(OptionsSpec):
    synonyms: dict[str, Texts] = Field(default_factory=dict)

    def words_for(self, options: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[int, ...]]:
        """The options and after them their synonyms, and for each synonym the place of its option."""
        if not self.synonyms:
            return options, ()
        more = [(word, place) for place, text in enumerate(options) for word in self.synonyms.get(text, ())]
        if has_repeats(words := (*options, *(word for word, _ in more))):
            raise BenchError(f"the choices and their `synonyms` are not all different: {list(words)}.")
        return words, tuple(place for _, place in more)


_Spec = TypeVar("_Spec", bound=SynonymsSpec)


class SynonymsKind(OptionsKind[_Spec]):
    def faults(self, spec: _Spec) -> Iterator[Fault]:
        yield from super().faults(spec)
        is_fixed = isinstance(spec.choices, list) and not any("{" in choice for choice in spec.choices)
        for choice, words in spec.synonyms.items():
            if is_fixed and choice not in spec.choices:
                yield ("synonyms", choice), str(unknown("choice", choice, spec.choices))
            if not all(word and word == word.strip() and "{{" not in word for word in words):
                yield ("synonyms", choice), "a synonym is plain text, with no space around it."
        for name, metric in spec.metrics.items() if spec.synonyms else ():
            if (rule := str(metric.options.get("rule", "")).lower()).startswith("per_"):
                yield ("metrics", name), f"a choice with `synonyms` has no one length for the rule `{rule}`."

    def warnings(self, spec: _Spec, items: Sequence[Values]) -> Iterator[Fault]:
        yield from super().warnings(spec, items)
        offered = (self.options(spec, self.questions(spec)[0], values)[0] for values in items)
        for choice in sorted(spec.synonyms.keys() - set().union(*offered)) if spec.synonyms else ():
            yield ("synonyms", choice), f"no item has the choice {choice!r}, so its synonyms are not used."
