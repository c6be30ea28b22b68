"""The scoring rules done the slow and obvious way. It shares no code with the product."""

import torch
import transformers


class Plain:
    def __init__(self, name, auto_class, **options):
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        self.model = (
            getattr(transformers, auto_class).from_pretrained(name, dtype=torch.float32, **options).eval()
        )

    def ids(self, text, special=False):
        return self.tokenizer(text, add_special_tokens=special)["input_ids"]

    @torch.no_grad()
    def log_probs(self, ids, **more):
        more = {key: torch.tensor([value]) for key, value in more.items()}
        return self.model(input_ids=torch.tensor([ids]), use_cache=False, **more).logits[0].log_softmax(-1)

    def after(self, context, continuation):
        table = self.log_probs(context + continuation)
        return sum(table[len(context) - 1 + i, token].item() for i, token in enumerate(continuation))

    def continuation(self, context, text, special=True):
        return self.after(self.ids(context, special), self.ids(text))

    def sentence(self, text, start="<|endoftext|>"):
        return self.after([self.tokenizer.convert_tokens_to_ids(start)], self.ids(text))

    def pll(self, text, whole_words=True):
        encoding = self.tokenizer(text)
        ids, words, total = encoding["input_ids"], encoding.word_ids(), 0
        for i in range(1, len(ids) - 1):
            hide = [j == i or (whole_words and j > i and words[j] == words[i]) for j in range(len(ids))]
            copy = [
                self.tokenizer.mask_token_id if hidden else t for t, hidden in zip(ids, hide, strict=True)
            ]
            total += self.log_probs(copy)[i, ids[i]].item()
        return total

    def pll_by_groups(self, text, groups):
        """`groups` are the places of each word's pieces."""
        ids, total = self.ids(text, True), 0
        for group in groups:
            for i in group:
                copy = [
                    self.tokenizer.mask_token_id if j in group and j >= i else t for j, t in enumerate(ids)
                ]
                total += self.log_probs(copy)[i, ids[i]].item()
        return total

    def fill(self, before, word, after):
        """`before` ends without a space, and `word` starts with one."""
        left, pieces, right = self.ids(before, True)[:-1], self.ids(word), self.ids(after, True)[1:]
        total = 0
        for i, piece in enumerate(pieces):
            copy = left + pieces[:i] + [self.tokenizer.mask_token_id] * (len(pieces) - i) + right
            total += self.log_probs(copy)[len(left) + i, piece].item()
        return total

    def target(self, source, text, lead=()):
        lead, pieces = [self.model.config.decoder_start_token_id, *lead], self.ids(text)
        table = self.log_probs(self.ids(source, True), decoder_input_ids=lead + pieces)
        return sum(table[len(lead) - 1 + i, piece].item() for i, piece in enumerate(pieces))


class PlainVision:
    """One call of the processor and one forward pass for each score."""

    def __init__(self, processor, model):
        self.processor, self.model = processor, model

    def encode(self, text, image, special=True, **options):
        images = {"images": [[image]]} if image else {}
        return self.processor(
            text=[text], add_special_tokens=special, return_tensors="pt", **images, **options
        )

    @torch.no_grad()
    def tail(self, inputs, start):
        inputs.pop("labels", None)
        table, ids = self.model(**inputs, use_cache=False).logits[0].log_softmax(-1), inputs["input_ids"][0]
        return sum(table[i - 1, ids[i]].item() for i in range(start, len(ids)))

    def continuation(self, context, text, image, special=True, **options):
        start = self.encode(context, image, special, **options)["input_ids"].shape[1]
        return self.tail(self.encode(context + text, image, special, **options), start)

    def chat(self, question, image):
        content = [{"type": "image"}] * bool(image) + [{"type": "text", "text": question}]
        return self.processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True
        )

    def answer(self, question, word, image, **options):
        context = self.chat(question, image)
        return self.continuation(context, f" {word}", image, not context.startswith("<s>"), **options)

    def suffix(self, question, text, image):
        """PaliGemma's way: the processor marks the suffix, and closes it with a token that is not scored."""
        inputs = self.processor(
            text=[f"<image>{question}"], images=[image], suffix=[text], return_tensors="pt"
        )
        for key in ("input_ids", "attention_mask", "token_type_ids"):
            inputs[key] = inputs[key][:, :-1]
        return self.tail(inputs, int((inputs["token_type_ids"] == 0).sum()))
