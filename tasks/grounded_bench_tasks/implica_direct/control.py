"""The control: a sentence cut down to the words that tie it to another on the surface."""

import re

WORD = re.compile(r"\w+(?:['-]\w+)*")
ARTICLES = frozenset({"a", "an", "the"})
PRONOUN = re.compile(
    r"\b(?:I|me|my|mine|we|us|ours?|you|yours?|he|him|his|she|hers?|its?|they|them|theirs?|\w+sel(?:f|ves))\b",
    re.IGNORECASE,
)


def shared_words(sentence: str, other: str) -> str:
    """The words of `sentence` that `other` repeats, its pronouns, and what those of `other` may refer to.

    It errs towards keeping a word, which makes the control harder to beat.
    """
    words, others = WORD.findall(sentence), WORD.findall(other.lower())
    refers = PRONOUN.search(other)

    def is_kept(place: int, word: str) -> bool:
        is_name_or_subject = word[0].isupper() or (place == 1 and words[0].lower() in ARTICLES)
        repeated = any(_same_stem(word.lower(), candidate) for candidate in others)
        return bool(repeated or PRONOUN.match(word) or (refers and is_name_or_subject))

    kept = " ".join(word for place, word in enumerate(words) if is_kept(place, word))
    return kept[:1].upper() + kept[1:]


def _same_stem(first: str, second: str) -> bool:
    """Whether they agree in their first four letters, or one of three letters begins the other."""
    length = 3 if 3 in (len(first), len(second)) else 4
    return first[:length] == second[:length]
