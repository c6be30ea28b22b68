"""The check of a fast path tells a model's own rounding from an error of the same size."""

import pytest

from grounded_bench_local.batching import TREE
from grounded_bench_local.forward import Forward
from support import answer, load, trials_of

PYTHIA = "EleutherAI/pythia-14m"


@pytest.mark.parametrize(
    ("model", "error", "keeps"), [(PYTHIA, 0, True), (PYTHIA, 0.05, False), ("", 5e-4, False)]
)
def test_only_rounding_keeps_the_fast_path(tiny_gpt2, monkeypatch, model, error, keeps):
    scored = Forward.__call__

    def faulty(self, batch, wanted):
        shift = error * (batch.path == TREE)
        return {probe: x + shift * len(probe.targets) for probe, x in scored(self, batch, wanted).items()}

    monkeypatch.setattr(Forward, "__call__", faulty)
    backend = load(model or tiny_gpt2)
    backend.engine.scorer._tolerance = 1e-6  # Pythia's rounding then passes it on every processor.
    requests = [trial.requests[0] for trial in trials_of("events_fresh", prompts=["bare"])[:12]]
    assert (not answer(backend, requests)[0].warnings) == keeps
