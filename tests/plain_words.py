"""Word surprisals the slow and obvious way, a word at a time. It shares no code with the product."""

import io
import math

import sentencepiece
import transformers

from plain import Plain

SENTENCES = [
    "The horse raced past the barn fell.",
    "The horse that was raced past the barn fell.",
    "While the man hunted, the deer ran into the woods.",
    "The café sold 1234 crêpes to Zoë yesterday!",
    'Don\'t say "the cat" twice',
]


def sentencepiece_tokenizer(folder):
    """Trained by SentencePiece itself, as Llama's was: BPE, with bytes for what it lacks."""
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(SENTENCES[:3] * 5),
        model_writer=(model := io.BytesIO()),
        model_type="bpe",
        vocab_size=330,
        byte_fallback=True,
        normalization_rule_name="identity",
        minloglevel=2,
    )
    (folder / "tokenizer.model").write_bytes(model.getvalue())
    return transformers.LlamaTokenizer.from_pretrained(folder, add_bos_token=True)


class PlainWords(Plain):
    def __init__(self, name, start="<|endoftext|>", space="Ġ"):
        super().__init__(name, "AutoModelForCausalLM")
        self.start = [self.tokenizer.convert_tokens_to_ids(start)]
        self.spaced = [token for piece, token in self.tokenizer.get_vocab().items() if piece[0] == space]

    def bits(self, text):
        """Of a whole text, and of a space after it."""
        ids = self.start + self.ids(text)
        table = self.log_probs(ids).double() / -math.log(2)
        space = -math.log2((2 ** -table[-1, self.spaced]).sum())
        return sum(table[place, token].item() for place, token in enumerate(ids[1:])), space

    def words(self, sentence, before=""):
        """Each word, its surprisal and its corrected one: what it adds to the bits of the text before it."""
        text, found = before.removesuffix(" "), []
        earlier, space = self.bits(text) if text else (0, 0)
        for place, word in enumerate(sentence.split()):
            spaced = place > 0 or before.endswith(" ")
            total, next_space = self.bits(text := text + " " * spaced + word)
            found.append((word, total - earlier, total - earlier + next_space - space * spaced))
            earlier, space = total, next_space
        return found


def masked_words(plain, sentence, before="", after=""):
    """Each word's pseudo-log-likelihood in bits, with the later pieces of the tokenizer's word masked too."""
    encoding = plain.tokenizer(before + sentence + after)
    ids, groups, found = encoding["input_ids"], encoding.word_ids(), []
    text, done = before.removesuffix(" "), len(plain.ids(before.removesuffix(" "))) + 1
    for place, word in enumerate(sentence.split()):
        text += " " * (place > 0 or before.endswith(" ")) + word
        bits = 0
        for slot in range(done, done := len(plain.ids(text)) + 1):
            hidden = [n >= slot and group == groups[slot] for n, group in enumerate(groups)]
            copy = [plain.tokenizer.mask_token_id if hide else t for t, hide in zip(ids, hidden, strict=True)]
            bits -= plain.log_probs(copy)[slot, ids[slot]].item() / math.log(2)
        found.append(bits)
    return found
