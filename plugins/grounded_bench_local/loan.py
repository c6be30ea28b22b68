"""Borrowing a caller's model, so that nothing that scoring does to it can outlast the run.

Each module's attributes are put aside whole, and it works on a copy of them until the loan ends. The copy
shares the weights' memory. So there is no list of changes to undo, which could miss one.
"""

import copy
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import torch
from torch import nn
from transformers import GenerationConfig, PreTrainedConfig

from grounded_bench_local.wrappers import unwrapped


def scoring_state(module: nn.Module) -> dict[str, Any]:
    """A copy of a module's attributes, less what only serves its training."""
    state = {
        key: copy.copy(value) if isinstance(value, dict | list | set) else value
        for key, value in vars(module).items()
    }
    # Not by `eval()`, in which transformers replaces patched methods, and loralib writes into the weights.
    state["training"] = False
    state["_backward_hooks"].clear()
    state["_backward_pre_hooks"].clear()
    state.pop("_compiled_call_impl", None)  # Every batch has a new shape, and would be compiled anew.
    if forward := state.pop("_original_forward", None):  # accelerate wraps it for mixed precision.
        state["forward"] = forward
    if forward := state.pop("forward", None):
        while hasattr(forward, "_torchdynamo_orig_callable"):
            forward = forward._torchdynamo_orig_callable
        if forward != type(module).forward.__get__(module):
            state["forward"] = forward
    if "rope_deltas" in state:  # Qwen-VL keeps the positions of the last batch's pictures.
        state["rope_deltas"] = None
    return state


class Loan:
    """`begin` makes the model ready to score. `end` may be called at any moment, and more than once."""

    def __init__(self, model: nn.Module) -> None:
        self._model = model
        self._put_aside: list[tuple[nn.Module, type, dict[str, Any]]] = []
        self._torch_settings = ExitStack()

    def begin(self) -> None:
        self.end()
        self._torch_settings.enter_context(
            _plain_torch({weights.device for weights in self._model.parameters()})
        )
        copies: dict[int, Any] = {}  # Tied weights stay tied, and layers go on sharing their config.
        for module in list(self._model.modules()):
            if unwrapped(module) is module:
                state = _working_state(module, copies)
                self._put_aside.append((module, type(module), vars(module)))
                object.__setattr__(module, "__dict__", state)

    def end(self) -> None:
        try:
            while self._put_aside:
                module, own_class, state = self._put_aside[-1]
                object.__setattr__(module, "__class__", own_class)
                object.__setattr__(module, "__dict__", state)
                self._put_aside.pop()
        except KeyboardInterrupt:  # A second Ctrl-C must not leave half a model.
            self.end()
            raise
        finally:
            self._torch_settings.close()


def _working_state(module: nn.Module, copies: dict[int, Any]) -> dict[str, Any]:
    state = scoring_state(module)
    for key, value in state.items():
        if isinstance(value, PreTrainedConfig | GenerationConfig):
            state[key] = copy.deepcopy(value, copies)
    for key, weights in state["_parameters"].items():
        if type(weights) is nn.Parameter:
            alias = nn.Parameter(weights.detach(), requires_grad=False)
            state["_parameters"][key] = copies.setdefault(id(weights), alias)
    for key, child in state["_modules"].items():
        state["_modules"][key] = unwrapped(child)
    return state


@contextmanager
def _plain_torch(devices: set[torch.device]) -> Iterator[None]:
    """Compute as a loaded checkpoint would, whatever training has set, and keep the random state."""
    with ExitStack() as stack:
        for kind in {"cpu", *(device.type for device in devices)}:
            indices = [device.index for device in devices if device.type == kind != "cpu"]
            stack.enter_context(torch.random.fork_rng(indices, device_type=kind))
            stack.enter_context(torch.autocast(kind, enabled=False))
        if "torch._dynamo" in sys.modules:
            stack.enter_context(torch.compiler.set_stance("force_eager"))
        stack.enter_context(_full_float32())
        yield


@contextmanager
def _full_float32() -> Iterator[None]:
    """TF32 keeps 10 bits of a float32. torch has an old and a new switch for it, which must agree."""
    backends: list[Any] = [torch.backends.cuda.matmul, torch.backends.mkldnn.matmul]  # type: ignore[attr-defined]
    new, old = [backend.fp32_precision for backend in backends], "highest"
    if set(new) <= {"none", "ieee"}:
        yield
        return
    with suppress(RuntimeError):  # It cannot be read once only the new one has been set.
        old = torch.get_float32_matmul_precision()
    try:
        torch.set_float32_matmul_precision("highest")
        yield
    finally:
        torch.set_float32_matmul_precision(old)
        for backend, precision in zip(backends, new, strict=True):
            backend.fp32_precision = precision
