"""A GPU's rules without a GPU. Tensors stay on the CPU, but those that are marked say that they are on it."""

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map

GPU, CPU = torch.device("cuda", 0), torch.device("cpu")
SAYS = {"device": GPU, "is_cuda": True, "is_cpu": False}
INDEXING = {"__getitem__", "__setitem__", "index_put_"}
"""Their indices may be on the CPU."""


def mark(tensor):
    tensor.on_gpu = True
    return tensor


def is_marked(value):
    return getattr(value, "on_gpu", False)


class FakeGpu(TorchFunctionMode):
    """Refuses what CUDA would: an operation on tensors of both devices, and numpy's view of its memory."""

    def __torch_function__(self, func, types, args=(), kwargs=None):
        name, kwargs = func.__name__, kwargs or {}
        if name == "__get__" and is_marked(args[0]) and func.__self__.__name__ in SAYS:
            return SAYS[func.__self__.__name__]
        given = tree_leaves((args, kwargs))
        tensors = [value for value in given if isinstance(value, Tensor)]
        named = [value.type for value in given if isinstance(value, torch.device)]
        if name == "cpu" or kwargs.get("device") == "cpu" or (name == "to" and "cpu" in given[1:]):
            named = ["cpu"]
        elif name in ("to", "type_as") and len(tensors) == 2:
            named = ["cuda" if is_marked(tensors[1]) else "cpu"]
        on_gpu = named[0] == "cuda" if named else any(map(is_marked, tensors))
        if on_gpu and not named and name != "copy_":
            _require_one_device(name, args, tensors)
        args, kwargs = tree_map(
            lambda value: CPU if isinstance(value, torch.device) else value, (args, kwargs)
        )
        result = func(*args, **kwargs)
        if named and tensors and result is tensors[0] and on_gpu != is_marked(result):
            result = result.clone()
        if on_gpu and name != "copy_":
            for value in tree_leaves(result):
                if isinstance(value, Tensor):
                    mark(value)
        return result


def _require_one_device(name, args, tensors):
    if name in ("numpy", "__array__"):
        raise TypeError("can't convert a cuda tensor to numpy")
    if name in INDEXING and is_marked(args[0]):
        tensors = [value for value in args[2:] if isinstance(value, Tensor)]
    if any(not is_marked(tensor) and tensor.ndim for tensor in tensors):
        raise RuntimeError(f"{name} was given tensors on two devices")
