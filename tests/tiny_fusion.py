"""Tiny VisualBERT, LXMERT and ViLT checkpoints, their region files, and a plain scorer for them."""

import hashlib
from pathlib import Path

import numpy as np
import torch
import transformers as tf

import tiny
from plain import Plain

WIDTH = 12
SIZES = {**tiny.SIZES, "max_position_embeddings": 256}
VILT = {"image_size": 32, "patch_size": 8}
LXMERT = {"l_layers": 1, "x_layers": 2, "r_layers": 1, "visual_feat_dim": WIDTH, "num_qa_labels": 3}
MODELS = {
    "visual_bert": ("VisualBertForPreTraining", {"visual_embedding_dim": WIDTH}),
    "lxmert": ("LxmertForPreTraining", LXMERT),
    "vilt": ("ViltForMaskedLM", VILT),
    "vilt_retrieval": ("ViltForImageAndTextRetrieval", VILT),
    "visual_bert_vqa": ("VisualBertForQuestionAnswering", {"visual_embedding_dim": WIDTH}),
    "lxmert_vqa": ("LxmertForQuestionAnswering", LXMERT),
    "vilt_vqa": ("ViltForQuestionAnswering", VILT),
}


class PlainFused(Plain):
    """Saves a model, and scores with a call of its transformers class for each mask, given `shown`."""

    def __init__(self, folder, name, **changes):
        self.folder, self.name, self.shown = str(folder), name, {}
        self.tokenizer = tiny.tokenizer("<s> $A </s>")
        build, sizes = getattr(tf, MODELS[name][0]), SIZES | MODELS[name][1] | changes
        self.model = tiny.randomise(build(build.config_class(vocab_size=len(self.tokenizer), **sizes))).eval()
        for key, weights in self.model.named_parameters():
            if key.endswith("bias"):  # Or leaving out a projection's bias would go unnoticed.
                torch.nn.init.normal_(weights, std=0.25)
        self.processor = tf.ViltImageProcessorPil(size={"shortest_edge": 32}, size_divisor=8)
        for part in (self.model, self.tokenizer, *[self.processor] * name.startswith("vilt")):
            part.save_pretrained(folder)

    def show_regions(self, features, boxes):
        features, boxes = torch.as_tensor(features)[None], torch.as_tensor(boxes)[None]
        ones = torch.ones(features.shape[:2], dtype=torch.long)
        self.shown = (
            {"visual_feats": features, "visual_pos": boxes}
            if self.name == "lxmert"
            else {"visual_embeds": features, "visual_token_type_ids": ones, "visual_attention_mask": ones}
        )

    def show_pixels(self, image):
        self.shown = dict(self.processor(image, return_tensors="pt"))

    @torch.no_grad()
    def log_probs(self, ids):
        ids = torch.tensor([ids])
        if self.shown or self.name == "visual_bert":
            logits = self.model(input_ids=ids, attention_mask=torch.ones_like(ids), **self.shown)[0]
        else:
            logits = self._lxmert_alone(ids) if self.name == "lxmert" else self._vilt_alone(ids)
        return logits[0].log_softmax(-1)

    def _lxmert_alone(self, ids):
        """Only the language layers, which are never given any region."""
        states = self.model.lxmert.embeddings(ids, torch.zeros_like(ids))
        for layer in self.model.lxmert.encoder.layer:
            [states] = layer(states)
        for layer in self.model.lxmert.encoder.x_layers:
            block = layer.visual_attention.output
            [states] = layer.lang_self_att(block.LayerNorm(states + block.dense.bias), None)
            states = layer.lang_output(layer.lang_inter(states), states)
        return self.model.cls.predictions(states)

    def _vilt_alone(self, ids):
        """Patches that no token may attend to."""
        hidden = {"image_embeds": torch.randn(1, 3, 32), "pixel_mask": torch.zeros(1, 3, dtype=torch.long)}
        return self.model(input_ids=ids, attention_mask=torch.ones_like(ids), **hidden).logits

    @torch.no_grad()
    def match(self, caption):
        output = self.model(input_ids=torch.tensor([self.ids(caption, True)]), **self.shown)
        if self.name != "lxmert":
            return output.logits.item()
        return output.cross_relationship_score.softmax(-1)[0, 1].logit().item()


def regions(seed, count=5):
    rng = np.random.default_rng(seed)
    return {
        "features": rng.normal(size=(count, WIDTH)).astype(np.float32),
        "boxes": rng.uniform(size=(count, 4)).astype(np.float32),
    }


def save_regions(picture_file, arrays, folder="regions"):
    file = Path(folder, f"{hashlib.sha256(Path(picture_file).read_bytes()).hexdigest()}.npz")
    file.parent.mkdir(exist_ok=True)
    np.savez(file, **arrays)
    return file
