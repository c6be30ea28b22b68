"""What a picture adds to a language model's passes and batches."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Any

import torch
from torch import Tensor

from grounded_bench_llava.image_cache import ImageCache
from grounded_bench_local import (
    PADDED,
    TREE,
    Batch,
    Budget,
    Forward,
    Input,
    Layout,
    Options,
    Scorer,
    Tokens,
    tree_batches,
)

RECHECK_GROWTH = 1.2
"""A picture's scores are checked again when its texts are this much longer than any checked so far."""


class VisionForward(Forward):
    """A pass with pictures has one row, in which the pictures' tokens stand once."""

    def __init__(self, model: Any, images: ImageCache) -> None:
        super().__init__(model)
        self._images = images
        images.attach(model)

    def arguments(self, batch: Batch, layout: Layout) -> dict[str, Any]:
        arguments = super().arguments(batch, layout)
        if self._images.shown:
            # Every text in the row starts with the picture, so the longest has the marks for each depth.
            longest = max(batch.inputs, key=attrgetter("size")).tokens
            shown = self._images.arguments(longest, self.model)
            arguments |= (
                self._by_depth(shown, longest, arguments["position_ids"]) if batch.path == TREE else shown
            )
        if batch.inputs[0].prefix:
            columns = torch.arange(layout.tokens.shape[1])
            types = torch.stack([columns >= sequence.prefix for sequence in batch.inputs])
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

    def visibility(self, batch: Batch, layout: Layout) -> Tensor:
        visible = super().visibility(batch, layout)
        # The tokens of one picture, or crop, all see each other.
        if self.model.config.model_type == "gemma3" or self._blocks_only_in_windows:
            is_picture = layout.tokens.to(visible.device) == self.model.config.image_token_id
            crop = (~is_picture).cumsum(-1)
            visible |= is_picture[:, :, None] & is_picture[:, None] & (crop[:, :, None] == crop[:, None])
        return visible

    @property
    def _blocks_only_in_windows(self) -> bool:
        """Whether, as in the larger Gemma 4 models, a picture is read both ways by sliding layers alone."""
        return getattr(self.model.config.get_text_config(), "use_bidirectional_attention", None) == "vision"

    def layer_visibility(self, batch: Batch, layout: Layout) -> Tensor | dict[str, Tensor]:
        visible = super().layer_visibility(batch, layout)
        if self._blocks_only_in_windows and isinstance(visible, dict):
            visible["full_attention"] = super().visibility(batch, layout)
        return visible


class VisionScorer(Scorer):
    def __init__(
        self, model: Any, images: ImageCache, family: str, options: Options, batch_size: int | None
    ) -> None:
        super().__init__(VisionForward(model, images), family, options, batch_size)
        self._images = images
        self._checked_up_to: dict[str, int] = {}

    def for_replies(self, token_limits: Mapping[Input, int]) -> Iterator[Batch]:
        return super().for_replies(token_limits) if not self._images.shown else _singly(list(token_limits))

    def batches_for(self, inputs: Sequence[Input], in_tree: bool) -> Iterable[Batch]:
        if not self._images.shown:
            return super().batches_for(inputs, in_tree)
        if not (in_tree and self.tree_limits):
            return _singly(inputs)
        placeholder = self.forward.model.config.image_token_id
        by_trunk: dict[Tokens, list[Input]] = {}
        for sequence in inputs:
            picture_end = len(sequence.tokens) - sequence.tokens[::-1].index(placeholder)
            by_trunk.setdefault(sequence.tokens[:picture_end], []).append(sequence)
        return [
            Batch(TREE, [row])
            for trunk, group in by_trunk.items()
            for batch in tree_batches(
                group, Budget(len(trunk) + self.budget.tokens, self.budget.inputs), self.tree_limits.width, 0
            )
            for row in batch.rows
        ]

    def spot_checks(self, batches: Sequence[Batch]) -> Iterator[tuple[int, Input]]:
        """Checking every picture would cost more than scoring it."""
        if not self._images.shown:
            yield from super().spot_checks(batches)
            return
        for index, batch in enumerate(batches):
            longest = max(batch.inputs, key=attrgetter("size"))
            if longest.size > RECHECK_GROWTH * self._checked_up_to.get(batch.path, 0):
                yield from dict.fromkeys([(index, longest), (index, batch.inputs[-1])])
                self._checked_up_to[batch.path] = longest.size


def _singly(inputs: Sequence[Input]) -> Iterator[Batch]:
    return (Batch.single(sequence, PADDED) for sequence in inputs)
