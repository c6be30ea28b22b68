"""What a picture adds to the `hf` backend's passes and batches."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

from grounded_bench_hf.batching import PADDED, TREE, Batch, Budget, Row, size, tree_batches
from grounded_bench_hf.forward import Forward, Layout
from grounded_bench_hf.options import Options
from grounded_bench_hf.probes import Input, Tokens
from grounded_bench_hf.scorer import Scorer
from grounded_bench_llava.viewer import Viewer

RECHECK_GROWTH = 1.2
"""A picture's scores are checked again when its texts are this much longer than any checked so far."""


class SightedForward(Forward):
    """A pass with a picture has one row, in which the picture's tokens stand once."""

    def __init__(self, model: Any, viewer: Viewer) -> None:
        super().__init__(model)
        self._viewer = viewer
        viewer.watch(model)

    def arguments(self, batch: Batch, layout: Layout) -> dict[str, Any]:
        arguments = super().arguments(batch, layout)
        if self._viewer.image is not None:
            # Every text in the row starts with the picture, so the longest has the marks for each depth.
            longest = max(batch.inputs, key=size).tokens
            shown = self._viewer.arguments(longest, self.model)
            arguments |= (
                self._by_depth(shown, longest, arguments["position_ids"]) if batch.path == TREE else shown
            )
        if batch.inputs[0].prefix:
            columns = torch.arange(layout.tokens.shape[1])
            types = torch.stack([columns >= each.prefix for each in batch.inputs])
            arguments["token_type_ids"] = types.long().to(self.model.device)
        return arguments

    def _by_depth(self, shown: dict[str, Any], longest: Tokens, depths: Tensor) -> dict[str, Any]:
        marks = {key: shown.pop(key) for key in ("token_type_ids", "mm_token_type_ids") if key in shown}
        if hasattr(self.model.base_model, "get_rope_index"):  # Qwen places a picture's tokens on a grid.
            tokens = torch.tensor([longest], device=self.model.device)
            grid, _ = self.model.base_model.get_rope_index(
                tokens, image_grid_thw=shown["image_grid_thw"], **marks
            )
            shown["position_ids"] = grid[:, 0, depths]
        return shown

    def _visible(self, batch: Batch, layout: Layout) -> Tensor:
        visible = super()._visible(batch, layout)
        if (
            self.model.config.model_type == "gemma3"
        ):  # The tokens of one picture, or crop, all see each other.
            is_picture = layout.tokens.to(visible.device) == self.model.config.image_token_id
            crop = (~is_picture).cumsum(-1)
            visible |= is_picture[:, :, None] & is_picture[:, None] & (crop[:, :, None] == crop[:, None])
        return visible


class SightedScorer(Scorer):
    def __init__(
        self, model: Any, viewer: Viewer, family: str, options: Options, batch_size: int | None
    ) -> None:
        super().__init__(SightedForward(model, viewer), family, options, batch_size)
        self._viewer = viewer
        self._checked_up_to: dict[str, int] = {}

    def for_replies(self, rooms: Mapping[Input, int]) -> Iterator[Batch]:
        return super().for_replies(rooms) if self._viewer.image is None else _singly(list(rooms))

    def _batches(self, inputs: Sequence[Input], in_tree: bool) -> Iterable[Batch]:
        if self._viewer.image is None:
            return super()._batches(inputs, in_tree)
        if not (in_tree and self._limits):
            return _singly(inputs)
        placeholder = self.forward.model.config.image_token_id
        by_trunk: dict[Tokens, list[Input]] = {}
        for each in inputs:
            by_trunk.setdefault(
                each.tokens[: len(each.tokens) - each.tokens[::-1].index(placeholder)], []
            ).append(each)
        return [
            Batch(TREE, [row])
            for trunk, group in by_trunk.items()
            for batch in tree_batches(
                group, Budget(len(trunk) + self._budget.tokens, self._budget.inputs), self._limits.width, 0
            )
            for row in batch.rows
        ]

    def _witnesses(self, batches: Sequence[Batch]) -> Iterator[tuple[int, Input]]:
        """Checking every picture would cost more than scoring it."""
        if self._viewer.image is None:
            yield from super()._witnesses(batches)
            return
        for index, batch in enumerate(batches):
            longest = max(batch.inputs, key=size)
            if size(longest) > RECHECK_GROWTH * self._checked_up_to.get(batch.path, 0):
                yield from dict.fromkeys([(index, longest), (index, batch.inputs[-1])])
                self._checked_up_to[batch.path] = size(longest)


def _singly(inputs: Sequence[Input]) -> Iterator[Batch]:
    return (Batch(PADDED, [Row([each], size(each))]) for each in inputs)
