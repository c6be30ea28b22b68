"""Picture features from an image classifier: its logits, as in the published method."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL.Image import Image, Resampling
from transformers import ImageProcessingMixin

from grounded_bench import BackendSettings
from grounded_bench_local import ModelLoader, Options, find_checkpoint

SIDE = 224
"""For a model that takes pictures of any size."""


class ClassifierFeatures:
    def __init__(self, name: str, device: str | None) -> None:
        checkpoint = find_checkpoint(name, None, None)
        options = Options(pretrained=name, dtype="float32")
        self._loader = ModelLoader(checkpoint, options, BackendSettings(device=device))
        shown = name if checkpoint.commit else Path(checkpoint.source).resolve().name
        self.identity = {"name": shown, "revision": checkpoint.fingerprint}

    @cached_property
    def _model(self) -> Any:
        return self._loader.load_weights("AutoModelForImageClassification")

    @cached_property
    def _mean_and_deviation(self) -> NDArray[np.float32]:
        """The model's own processor is not used, since it would cut the edges off each box."""
        checkpoint = self._loader.checkpoint
        with self._loader.loading(f"the image settings of {checkpoint.source}"):
            found, _ = ImageProcessingMixin.get_image_processor_dict(
                checkpoint.source, revision=checkpoint.commit
            )
            return np.array([found["image_mean"], found["image_std"]], np.float32)

    @torch.inference_mode()
    def __call__(self, crops: Sequence[Image]) -> NDArray[np.floating]:
        side, (mean, deviation) = getattr(self._model.config, "image_size", SIDE), self._mean_and_deviation
        pixels = np.stack(
            [np.asarray(crop.resize((side, side), Resampling.BILINEAR), np.float32) for crop in crops]
        )
        batch = torch.from_numpy((pixels / 255 - mean) / deviation).permute(0, 3, 1, 2)
        return np.asarray(self._model(pixel_values=batch.to(self._model.device)).logits.cpu())
