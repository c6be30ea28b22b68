"""The part of a backend that holds the weights."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar
from weakref import WeakSet

from torch.nn import Module

from grounded_bench.requests import Request, Response
from grounded_bench_local.memory import free
from grounded_bench_local.sizes import count_parameters

_Model = TypeVar("_Model", bound=Module)


class Engine(ABC):
    """Creating one may load a config and a tokenizer. Weights load on the first call of `respond`."""

    def __init__(self) -> None:
        self._modules: WeakSet[Module] = WeakSet()

    @abstractmethod
    def respond(self, requests: Sequence[Request]) -> Iterator[Mapping[Request, Response]]:
        """As `Backend.respond`, for this process's share of the requests."""

    def refusal(self, request: Request) -> str | None:
        """As `Backend.refusal`."""
        return None

    def unwritable(self, texts: Sequence[str]) -> list[str]:
        """As `Backend.unwritable`."""
        return []

    def own(self, model: _Model) -> _Model:
        """Note a torch module that this engine loaded, so that `close` frees it whatever refers to it."""
        self._modules.update(model.modules())
        return model

    def disown(self, model: Module) -> None:
        """Undo `own`, for a model that belongs to the caller."""
        self._modules -= set(model.modules())

    def close(self, failed: bool) -> None:
        """Free the weights. The engine cannot be used afterwards."""
        modules = self._modules
        vars(self).clear()
        free(modules, failed)


def model_details(model: Any, family: str, batch_size: int | None) -> dict[str, str]:
    """`Response.details`: how scores were made. A cached score keeps them, whatever a later run asks for."""
    return {
        "family": family,
        "device": str(model.device),
        "batch_size": str(batch_size or "auto"),
        "parameters": str(count_parameters(model)),
    }
