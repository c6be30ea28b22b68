"""BERT's weights in a VisualBERT checkpoint. Without a picture, it must give BERT's own scores."""

from pathlib import Path

import transformers


def save(bert: str, folder: Path) -> None:
    """The tokenizer is left out, as it is from the published VisualBERT checkpoints."""
    source = transformers.BertForMaskedLM.from_pretrained(bert)
    sizes = {key: value for key, value in source.config.to_dict().items() if key != "model_type"}
    model = transformers.VisualBertForPreTraining(
        transformers.VisualBertConfig(**sizes, visual_embedding_dim=2048)
    )
    weights = {name.replace("bert.", "visual_bert."): value for name, value in source.state_dict().items()}
    assert not model.load_state_dict(weights, strict=False).unexpected_keys
    model.save_pretrained(folder)
