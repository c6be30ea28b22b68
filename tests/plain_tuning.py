"""Teaching new words the slow and obvious way. It shares no code with the product."""

import copy
import re

import torch
from tokenizers import AddedToken


def taught(model, tokenizer, tuning):
    """Copies of the model and the tokenizer, in which only the new words' tied embeddings were trained."""
    model, tokenizer = copy.deepcopy(model).requires_grad_(False), copy.deepcopy(tokenizer)
    first, old = len(tokenizer), model.get_input_embeddings().weight.detach().clone()
    tokenizer.add_tokens([AddedToken(word, single_word=True, lstrip=True) for word in tuning.new_words])
    model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    matrix = model.get_input_embeddings().weight
    torch.manual_seed(tuning.seed)
    with torch.no_grad():
        matrix[first:] = torch.randn(len(tuning.new_words), old.shape[1]) * old.std() + old.mean()
        model.get_output_embeddings().bias[first:] = 0
    batch = tokenizer(list(tuning.sentences), padding=True, return_tensors="pt")
    hidden = torch.isin(batch["input_ids"], torch.tensor(ids_of(tokenizer, tuning.masked_words)))
    labels = batch["input_ids"].masked_fill(batch["attention_mask"] == 0, -100)
    batch["input_ids"] = batch["input_ids"].masked_fill(hidden, tokenizer.mask_token_id)
    optimizer = torch.optim.AdamW([matrix.requires_grad_()], tuning.rate, weight_decay=0, fused=True)
    model.train()
    for _ in range(tuning.steps):
        optimizer.zero_grad()
        model(**batch, labels=labels).loss.backward()
        matrix.grad[:first] = 0
        optimizer.step()
    return model.eval(), tokenizer


def ids_of(tokenizer, words):
    return [
        ids[0] for ids in tokenizer([f" {word}" for word in words], add_special_tokens=False)["input_ids"]
    ]


@torch.no_grad()
def infill(model, tokenizer, text, answers):
    """Each one-token answer's log-probability at the blank. `text` has the requests' markers."""
    slot = re.findall("[\ufdd0\ufdd3]", text).index("\ufdd0")
    ids = tokenizer(re.sub(" \ufdd0|\ufdd3", tokenizer.mask_token, text), return_tensors="pt")["input_ids"]
    logits = model(input_ids=ids).logits[ids == tokenizer.mask_token_id][slot]
    return logits.log_softmax(-1)[ids_of(tokenizer, answers)].tolist()
