"""From a run's hidden states to a grade for each trial: a probe for each set, position, layer and seed."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from grounded_bench import BenchError, Grade, HiddenStates, Item, Request, Response, Trial, WordStates
from grounded_bench.utils import hash_json
from grounded_bench_probing.fitting import Labels, can_be_probed, folds_of, held_out_guesses
from grounded_bench_probing.probe_spec import Probed, ProbeSpec

Guesses = NDArray[np.float64]


def grades(spec: ProbeSpec, trials: Sequence[Trial], responses: Mapping[Request, Response]) -> list[Grade]:
    parts: dict[tuple[str, str, str], list[int]] = {}
    for place in sorted(range(len(trials)), key=lambda place: trials[place].item.id):
        trial = trials[place]
        name = trial.item.tags[spec.separately] if spec.separately else ""
        parts.setdefault((name, trial.condition, trial.variant), []).append(place)
    found: dict[int, Grade] = {}
    for (name, _, _), places in parts.items():
        part = ProbedSet(spec, name, [trials[place] for place in places], responses)
        found |= zip(places, part.grades(), strict=True)
    return [found[place] for place in range(len(trials))]


class ProbedSet:
    """The items that share their probes, under one condition and seed."""

    def __init__(
        self, spec: ProbeSpec, name: str, trials: Sequence[Trial], responses: Mapping[Request, Response]
    ) -> None:
        self._spec, self._name = spec, name
        self._asked = [cast(Probed, trial.asked) for trial in trials]
        self._states = [cast(WordStates, responses[asked.requests[0]]) for asked in self._asked]
        self._labels: Labels = np.array([asked.gold for asked in self._asked])
        self._names = np.unique(self._labels)
        self._groups: Labels = np.array([_group_of(spec, trial.item) for trial in trials])
        if len(self._names) < 2 or not can_be_probed(self._labels, self._groups, self._names):
            raise BenchError(
                f"Task {spec.name} has too few items to probe{f' in {name!r}' * bool(name)}. It needs two "
                "labels or more, each in two clusters or more. Add items, or raise --limit."
            )
        self._dyads = [trial.item.dyad for trial in trials]
        self._folds = folds_of(self._groups, spec.folds, self._asked[0].seed)
        self._shuffled = self._labels[
            np.argsort([hash_json(["shuffled", trial.item.id]) for trial in trials])
        ]

    def grades(self) -> Iterator[Grade]:
        spec, read = self._spec, self._states[0].layers
        layers, headline = sorted({*read}), spec.headline_layer(read)
        shared = {"set": self._name, "labels": len(self._names), "layers": layers, "layer": headline}
        extras: list[dict[str, Any]] = [
            {**shared, "dyad": dyad, "right": {}, "shuffled_label": str(label), "shuffled": {}}
            for label, dyad in zip(self._shuffled, self._dyads, strict=True)
        ]
        votes, region = np.zeros((len(extras), len(self._names))), next(iter(spec.reported_regions.values()))
        for position in spec.positions:
            rows = [row for row, asked in enumerate(self._asked) if position in asked.positions]
            if not can_be_probed(self._labels[rows], self._groups[rows], self._names):
                continue
            states = self._states_at(position, rows)
            for layer in layers:
                guesses = self._guesses(states[read.index(layer)], self._labels, rows)
                for row, credit in zip(rows, self._credit(guesses, self._labels[rows]), strict=True):
                    extras[row]["right"].setdefault(position, []).append(credit)
                if layer == headline and position in region:
                    votes[rows] += guesses
            if can_be_probed(self._shuffled[rows], self._groups[rows], self._names):
                guesses = self._guesses(states[read.index(headline)], self._shuffled, rows)
                for row, credit in zip(rows, self._credit(guesses, self._shuffled[rows]), strict=True):
                    extras[row]["shuffled"][position] = credit
        for extra, own, label in zip(extras, votes, self._labels, strict=True):
            likeliest = self._names[own == own.max()]
            correct = float(own[self._names == label][0] / own.sum()) if own.any() else None
            yield Grade(correct, prediction=str(likeliest[0]) if len(likeliest) == 1 else None, extra=extra)

    def _states_at(self, position: str, rows: Sequence[int]) -> NDArray[np.float32]:
        """Layers x items x features. Items that are the same text so far get the very same numbers.

        Rounding differs between batches, which go by length, and a probe could read later words from that.
        """
        first: dict[str, NDArray[np.float32]] = {}
        found = []
        for row in rows:
            request, word = (
                cast(HiddenStates, self._asked[row].requests[0]),
                self._asked[row].positions.index(position),
            )
            if (so_far := request.text[: request.words[word][1]]) not in first:
                first[so_far] = self._states[row].vectors()[:, word].copy()
            found.append(first[so_far])
        return np.stack(found, axis=1)

    def _guesses(self, states: NDArray[np.float32], labels: Labels, rows: list[int]) -> Guesses:
        return held_out_guesses(states, labels[rows], self._folds[rows], self._spec.c)

    def _credit(self, guesses: Guesses, labels: Labels) -> list[float]:
        """Whole numbers are stored as such, which keeps the samples short."""
        shares = guesses[np.arange(len(labels)), self._names.searchsorted(labels)].tolist()
        return [int(share) if share.is_integer() else share for share in shares]


def _group_of(spec: ProbeSpec, item: Item) -> str:
    """What no split may part: the cluster, or the items with the same first member of their `dyad`."""
    return str(item.values[spec.dyad[0]]).strip().casefold() if spec.dyad else item.cluster
