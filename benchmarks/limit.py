"""How close a causal model's scoring comes to the machine's rate of matrix multiplication."""

from collections.abc import Callable

from contenders import Work, answered
from measuring import timed

SIZE = 2048


def _rate(multiply: Callable[[], object]) -> float:
    """Operations a second, in the best of ten tries."""
    return 2 * SIZE**3 / min(timed(multiply).seconds for _ in range(10))


def distance_to_limit(work: Work) -> list[str]:
    import torch

    from grounded_bench_local.cpu import use_fast_kernels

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
    first, second, layer = (
        torch.randn(SIZE, SIZE),
        torch.randn(SIZE, SIZE),
        torch.nn.Linear(SIZE, SIZE, False),
    )
    use_fast_kernels(layer)
    with torch.inference_mode():
        rates = {
            "torch.matmul": _rate(lambda: first @ second),
            "our linear layer": _rate(lambda: layer(first)),
        }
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
