"""Reading the answer out of a generated reply. Every backend's replies are read by this one rule."""

import re
from collections.abc import Sequence

RETRY_FACTOR = 8
"""A reply that is cut off before any answer is asked for again, with this many times the tokens."""

_THOUGHT = r"(?:\w+:)?think\w*"
_REASONING = re.compile(rf"\A.*(?:</{_THOUGHT}>|\[/THINK\])|(?:<{_THOUGHT}>|\[THINK\]).*\Z", re.DOTALL)
_MARKUP = re.compile(r"""[*_`#"“”()\[\]{}]|\\boxed|\\text|\$|(?<!\w)'|'(?!\w)""")
_REFUSAL = re.compile(
    r"\b(?:cannot|can.t|can not|unable to|not able to|won.t)\s+(?:really\s+)?"
    r"(?:answer|assist|help|say|tell|determine|decide|know|comply|see)\b|\b(?:not sure|don.t know)\b",
    re.IGNORECASE,
)
_LEAD = r"(?:\A\W*|\b(?:answer|reply|verdict)(?:\s+is|\s+would be|\s*:)[\s:]*|\A\W*(?:it is|it.s)\s+)"
# An answer ends its phrase, or starts a clause: "No it is not" answers, and "No idea" does not.
_ENDS = r"(?=[ \t]*(?:[^\w\s/'-](?!\d)|-\s|\n|\Z)|\s+(?:it|this|that|the|they|there|because|since)\b)"


def without_reasoning(reply: str) -> str:
    return _REASONING.sub("", reply).strip()


def parse(reply: str, answers: Sequence[str]) -> int | None:
    """The index of the answer that the reply gives, or None if it gives none, or more than one.

    The answer must open the reply, or follow words such as "the answer is". Reasoning is not searched.
    """
    text = without_reasoning(reply)
    if text in answers:
        return answers.index(text)
    text, plain = _MARKUP.sub("", text).strip(), [_MARKUP.sub("", answer).casefold() for answer in answers]
    if _REFUSAL.search(re.split(r"[.!?\n]", text, maxsplit=1)[0]):
        return None
    one = "|".join(map(re.escape, sorted(plain, key=len, reverse=True)))
    pattern = rf"{_LEAD}({one}){_ENDS}(?:\W+(?:(?:and|or|but)\W+)?({one}){_ENDS})?"
    given = {word for match in re.finditer(pattern, text.casefold()) for word in match.groups() if word}
    if len(given) != 1 or plain.count(word := given.pop()) != 1:
        return None
    return plain.index(word)
