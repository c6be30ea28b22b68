"""Reading the answer out of a generated reply. Every backend's replies are read by this one rule."""

import re
import unicodedata
from collections.abc import Sequence

from grounded_bench.requests import Choice, Generate

RETRY_FACTOR = 8
"""A reply that is cut off before any answer is asked for again, with this many times the tokens."""

_THOUGHT = r"(?:\w+:)?(?:think\w*|thoughts?|reasoning)"
_REASONING_BLOCKS = (  # The opening tag, what a template writes after it, and the closing tag.
    ("[THINK]", "", "[/THINK]"),  # Mistral
    ("<|channel>", "thought", "<channel|>"),  # Gemma 4
    ("<unused94>", "thought", "<unused95>"),  # MedGemma
    ("◁think▷", "", "◁/think▷"),  # Kimi
    ("<|START_THINKING|>", "", "<|END_THINKING|>"),  # Command
    ("<|begin_of_thought|>", "", "<|end_of_thought|>"),  # OpenThinker
    ("<|inner_prefix|>", "", "<|inner_suffix|>"),  # Apertus
)
_CLOSING_TAGS = {opening + label: closing for opening, label, closing in _REASONING_BLOCKS}
REASONING_TAG = re.compile("|".join([rf"<({_THOUGHT})>", *map(re.escape, _CLOSING_TAGS)]))
"""What opens a block in a chat template. A reply is read more loosely, by the next two patterns."""
_REASONING_MARKERS = {
    rf"<{_THOUGHT}>": rf"</{_THOUGHT}>",
    r"<\|channel\|>analysis": r"<\|channel\|>final<\|message\|>|assistantfinal",  # gpt-oss
    **{re.escape(opening): re.escape(closing) for opening, _, closing in _REASONING_BLOCKS},
}
OPENS_REASONING = re.compile("|".join(_REASONING_MARKERS), re.IGNORECASE)
CLOSES_REASONING = re.compile("|".join(_REASONING_MARKERS.values()), re.IGNORECASE)
_ANSWER_TAGS = re.compile(
    r"</?(?:answer|response)>|<\|(?:START|END)_RESPONSE\|>|<\|(?:begin|end)_of_(?:solution|box)\|>"
)

# Markup between two digits is arithmetic, and a # after a letter is part of a name.
_MARKUP = re.compile(
    r"""(?<=\d)([*_`"{}$]+)(?=\d)|[*_`"“”„«»「」『』{}$]|(?<!\w)#|\\boxed|\\text(?:bf)?|\\[()\[\]]"""
    r"""|(?<!\w)'|'(?!\w)"""
)
_SAME_SIGNS = {
    "[\u2010\u2011\u2212]|[\u2012\u2013](?=[\\d.])": "-",
    "[\u2018\u2019]": "'",
    "[\u200b\u200e\u200f\ufe0e\ufe0f\ufeff]": "",
    r"[\[【]": "(",
    r"[\]】]": ")",
    r"[^\S\n]+": " ",
    "[<>!]=": "≠",
}


def _folded(text: str) -> str:
    """Text without what cannot tell two answers apart: width, case, composition and markup."""
    # NFKC throughout would go too far: it reads 5² as 52.
    narrow = (
        unicodedata.normalize("NFKC", sign)
        if unicodedata.decomposition(sign).startswith(("<wide>", "<narrow>"))
        else sign
        for sign in text
    )
    text = unicodedata.normalize("NFC", "".join(narrow).casefold())
    for variants, sign in _SAME_SIGNS.items():
        text = re.sub(variants, sign, text)
    # `re` takes a vowel sign or a joiner for the end of a word, so each is spelled out in letters.
    text = "".join(
        f"m{ord(sign):x}m" if unicodedata.category(sign) in ("Mn", "Mc", "Me", "Cf") else sign
        for sign in text
    )
    return re.sub(" +", " ", _MARKUP.sub(lambda markup: markup[1] or "", text)).strip()


def _any_of(phrases: str) -> str:
    """A pattern for comma-separated phrases, as they stand in folded text."""
    return f"(?:{'|'.join(re.escape(_folded(phrase)) for phrase in phrases.split(','))})"


_ANSWER = _any_of(
    "answer, reply, verdict, antwort, lösung, réponse, respuesta, resposta, risposta, antwoord, svar,"
    "svaret, odpowiedź, odpověď, cevap, yanıt, jawaban, jawabannya, đáp án, ответ, відповідь,"  # noqa: RUF001
    "απάντηση, उत्तर, जवाब, الإجابة, الجواب, پاسخ, תשובה, התשובה"
)
_OPTION = _any_of(
    "option, choice, letter, sentence, opción, opção, opzione, choix, satz, optie, вариант, 选项, 選項, 选"
)
_RIGHT = _any_of(
    "correct, right, best, final, better, plausible, likely, appropriate, my, richtige, correcte, bonne,"
    "correcta, correta, corretta, finale, правильный, верный, الصحيحة"
)
_IS = _any_of("is, would be, must be, should be, ist, lautet, est, es, é, è, är, er, to, adalah, là, هي, هو")
_UNSPACED = _any_of(
    "答案, 回答, 正确选项, 正确的选项, 正確選項, 答え, 正解, 정답, 답변, 답, คำตอบ, 我选择, 我选, 故选, 应选"
)
_LINK = rf"(?: {_IS}\b| ?[:=]| [-\u2013\u2014] )[\s:]*"
_ANNOUNCED = (
    rf"(?:\b{_ANSWER}(?: {_RIGHT})?{_LINK}|\b(?:{_RIGHT} (?:{_OPTION}|one)|{_OPTION} {_RIGHT}){_LINK}"
    rf"|{_UNSPACED}(?:应该|應該)?{_any_of('是, 为, 為, は, 은, 는, คือ')}?[\s:、]*"
    r"|\bi(?: would|'d| will|'ll)? (?:choose|pick|select|go with)[\s:]+)"
    rf"(?:(?:the |la |l'|die )?{_OPTION} ?)?\(?"
)
_DISOWNED = re.compile(
    rf"(?:\b(?:if|whether|unless) (?:the )?(?:{_RIGHT} )?|\b(?:less|least|not the|not a|second)[ -](?:\w+ )?"
    r"|\b(?:wrong|incorrect|false|worst|other|another|falsche|mauvaise|неправильный|неверный) "
    r"|(?:错误|錯誤|不正确)的?|不|間違った|오)\Z"
)
"""What comes before an announcement that is not the reply's own, as in "the wrong answer is A"."""
_OPENING = rf"\A[^\w~¬≠]*?(?:(?:it is|it's|{_OPTION})[ :]*\(?)?"
_REFUSAL = re.compile(
    r"\b(?:cannot|can.t|can not|unable to|not able to|won.t)\s+(?:really\s+)?(?:answer|assist|help|comply)\b"
)
_AND = _any_of("and, or, but, und, oder, et, ou, или, 或, 或者, 和")

# An answer ends its phrase, or starts a clause: "No it is not" answers, and "No idea" does not.
_CLAUSE = (
    r" ?(?:\n|\Z)|\s+(?:it|this|that|the|they|there|because|since)\b"
    r"|\)? is (?:the )?(?:more plausible|correct|right|best|answer)\b"
    rf"| ?{_any_of('です, である, 입니다, 이다, 选项, 選項, है, ist richtig')}(?!\w)"
    r"| \([^()\n]*\)(?! ?\w)"  # "A (a boat)" answers, and "A (big) boat" does not.
    r"|\)(?! (?:is|was|seems|would|does|has|can)(?:n't|not)?\b| ?[-+/%=<>\u00d7] ?\(?\d)"
)
_WORD_ENDS = rf"(?={_CLAUSE}|(?![+#]|\.\w\.|\? \w) ?(?:[^\w\s/'()-](?!\d)|-\s))"
_NUMBER_ENDS = rf"(?={_CLAUSE}| ?(?:[.,;:!?。、।،](?!\.*\d)|<[|/]|[-\u2013\u2014](?! ?\d)(?:\s|(?<!-))))"
_SIGN = r"[-\u2013<>≤≥≠±∓~≈√¬/^]"
_NUMBER_STARTS = rf"(?<![.,…\u2014])(?<!{_SIGN})(?<!{_SIGN}[ (])"


def closing_tag(opened: re.Match[str]) -> str:
    """The tag that ends the block at a match of `REASONING_TAG`."""
    return _CLOSING_TAGS.get(opened[0]) or f"</{opened[1]}>"


def _said(reply: str) -> str:
    said = OPENS_REASONING.split(CLOSES_REASONING.split(reply)[-1])[0]
    return unicodedata.normalize("NFC", _ANSWER_TAGS.sub("", said))


def without_reasoning(reply: str) -> str:
    return _said(reply).strip()


def well_formed(text: str) -> str:
    """Text that can be stored: half a surrogate pair, which JSON lets through, becomes U+FFFD."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def first_line_of(reply: str) -> tuple[str, bool]:
    """The first line that says anything, with single spaces, and whether the reply went on past it."""
    line, ended, _ = _said(reply).lstrip().partition("\n")
    return " ".join(line.split()), bool(ended)


def settles(request: Choice | Generate, reply: str) -> bool:
    """Whether a reply that is not finished already holds all that will be read from it."""
    if isinstance(request, Choice):
        return parse(reply, request.answers, cut=True) is not None
    line, ended = first_line_of(reply)
    return ended or len(line) >= request.max_characters


def parse(reply: str, answers: Sequence[str], cut: bool = False) -> int | None:
    """The index of the answer that the reply gives, or None if it gives none, or more than one.

    The answer must open the reply, or follow words such as "the answer is". Reasoning is not searched. In
    a reply that was `cut` off, only the opening counts: what comes later may have been thinking aloud.
    """
    text, answers = without_reasoning(reply), [unicodedata.normalize("NFC", answer) for answer in answers]
    if cut and any(answer != text and answer.startswith(text) for answer in answers):
        return None  # "1" may have been about to become "10".
    if text in answers:
        return answers.index(text)
    text = _folded(text)
    if _REFUSAL.search(re.split(r"[.!?\n]", text, maxsplit=1)[0]):
        return None
    plain = [re.sub(r"\A\(([^()]*)\)\Z", r"\1", _folded(answer)) for answer in answers]
    plain = [word.removesuffix(".") if " " in word else word for word in plain]  # That of a sentence.
    words = sorted({word for word in plain if word and word in text}, key=lambda word: (-len(word), word))
    if not words:
        return None
    one, whole = "|".join(map(re.escape, words)), "|".join(map(_as_a_whole, words))
    given = rf"({whole})(?:\W+?(?:{_AND}\W*?)?({whole}))?"
    opening, announced = (_words(lead + given, text) for lead in (_OPENING, _ANNOUNCED))
    labels = _labels(text, one, opening | announced)
    if not (opening or (announced and not cut)) or len(found := opening | announced | labels) != 1:
        return None
    word = found.pop()
    return plain.index(word) if plain.count(word) == 1 else None


def _labels(text: str, one: str, given: set[str]) -> set[str]:
    """The options of a reply that goes through them. "A: unlikely. B: likely." has not picked the first."""
    label = rf"\W{{0,9}}?(?:{_OPTION} \(?)?({one})"
    found = _words(rf"(?:\n|[.;]\s){label}[:.]\s", text)
    if re.match(rf"{label}\) ?\w", text):
        return found | _words(rf"(?<!\w)(?<!not \()({one})\)", text)
    for word in given:
        onward = rf"(?<!\w){re.escape(word)}\) ?\w(?:[^.\n]*?\W(?<!not \()|.*\n\W{{0,9}}?)({one})\)"
        found |= _words(onward, text)
    return found


def _as_a_whole(answer: str) -> str:
    """A pattern for the answer where it is no part of something else, as 5 is of -5, .5, >5 and 5%."""
    starts = _NUMBER_STARTS if re.match(r"[-+]?\.?\d", answer) else ""
    return starts + re.escape(answer) + (_NUMBER_ENDS if answer[-1].isdecimal() else _WORD_ENDS)


def _words(pattern: str, text: str) -> set[str]:
    return {
        word
        for match in re.finditer(pattern, text)
        if not _DISOWNED.search(text, max(match.start() - 40, 0), match.start())
        for word in match.groups()
        if word
    }
