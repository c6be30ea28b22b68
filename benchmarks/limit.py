"""How close a causal model's scoring comes to the machine's rate of matrix multiplication."""

import platform
import re
from collections.abc import Callable
from pathlib import Path

from contenders import Work, answered
from measuring import apart, timed
from races import Rows
from rows_scoring import SMOL

SIZE = 2048


def _rate(multiply: Callable[[], object]) -> float:
    """Operations a second, in the best of ten tries."""
    return 2 * SIZE**3 / min(timed(multiply).seconds for _ in range(10))


def matrix_rates() -> dict[str, float]:
    import torch

    from grounded_bench_local.cpu import use_matrix_kernels

    first, second = torch.randn(2, SIZE, SIZE)
    use_matrix_kernels(layer := torch.nn.Linear(SIZE, SIZE, False))
    with torch.inference_mode():
        return {
            "torch.matmul": _rate(lambda: first @ second),
            "our linear layer": _rate(lambda: layer(first)),
        }


def machine() -> str:
    import torch

    listing = Path("/proc/cpuinfo")
    named = listing.exists() and re.search(r"model name\s*: (.*)", listing.read_text())
    rates = ", ".join(f"{name} {rate / 1e9:.0f} GFLOP/s" for name, rate in matrix_rates().items())
    return (
        f"{named[1] if named else platform.processor()} with {torch.backends.cpu.get_cpu_capability()}, "
        f"{torch.get_num_threads()} threads, {platform.system()}, torch {torch.__version__}\n"
        f"Matrix rate in float32: {rates}"
    )


def distance_to_limit(work: Work) -> list[str]:
    import torch

    backend, requests = work.loaded(), work.requests()
    model, encoded = backend.engine.scorer.forward.model, map(backend.engine.family.encode, requests)
    probes = {probe for encoding in encoded for choice in encoding.probes for probe in choice}
    tree = {probe.input.tokens[: end + 1] for probe in probes for end in range(len(probe.input.tokens))}
    reads = {probe.input.tokens[: place + 1] for probe in probes for place, _ in probe.targets}
    width, layers = model.config.hidden_size, model.config.num_hidden_layers
    operations = (
        2 * len(tree) * model.base_model.num_parameters(exclude_embeddings=True)
        + 4 * layers * width * sum(map(len, tree))  # Each token attends to its ancestors.
        + 2 * len(reads) * model.get_output_embeddings().weight.numel()
    )
    rates = matrix_rates()
    answered(backend, requests[:1])
    achieved = operations / timed(lambda: answered(backend, requests)).seconds
    with torch.profiler.profile() as profile:
        answered(backend, requests[: len(requests) // 4])
    spent = {event.key: event.self_cpu_time_total for event in profile.key_averages()}
    largest = sorted(spent, key=spent.__getitem__, reverse=True)[:6]
    return [
        f"{len(tree):,} unique tokens, {operations / 1e12:.2f} TFLOP, at {achieved / 1e9:.0f} GFLOP/s",
        *(f"{achieved / rate:.0%} of {name}'s {rate / 1e9:.0f} GFLOP/s" for name, rate in rates.items()),
        "time in kernels: " + ", ".join(f"{key} {spent[key] / sum(spent.values()):.0%}" for key in largest),
    ]


def _share(title: str, scale: float) -> str:
    lines = apart(distance_to_limit, Work("implica", SMOL, 60, prompts=8).scaled(scale))
    return "\n- ".join([f"\n{title}, ImpliCA on SmolLM2:", *lines])


ROWS: Rows = {"Share of the matrix rate": _share}
