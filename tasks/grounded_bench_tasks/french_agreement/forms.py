"""The form of the other number, by rule. None where the rules cannot be sure."""

import re

from simplemma import is_known, lemmatize

IRREGULAR = dict(
    pair.split(":")
    for pair in [
        "a:ont",
        "ait:aient",
        "est:sont",
        "soit:soient",
        "va:vont",
        "fait:font",
        "peut:peuvent",
        "vaut:valent",
        "doit:doivent",
        "meurt:meurent",
        "sert:servent",
        "sent:sentent",
        "ressort:ressortent",
        "éteint:éteignent",
    ]
)
"""Third persons, singular and plural, that no ending gives."""
ENDINGS = [
    ("ait", "aient"),
    ("ra", "ront"),
    ("ça", "cèrent"),
    ("gea", "gèrent"),
    ("a", "èrent"),
    ("ient", "iennent"),
    ("int", "inrent"),
    ("ut", "urent"),
    ("it", "irent"),
    ("aît", "aissent"),
    ("aît", "aisent"),
    ("prend", "prennent"),
    ("d", "dent"),
    ("met", "mettent"),
    ("e", "ent"),
]
"""Pairs of third-person endings. A form is taken only if the dictionary gives it the same verb."""
AMBIGUOUS = re.compile(r"(?<![aeou])it$|uit$|^(durent|mirent)$")
"""`finit` is present or past, and `durent` is from `durer` or `devoir`."""


def other_participle(form: str, number: str) -> str | None:
    """The plural adds an s. A masculine in -s, such as `pris`, is the same in both numbers."""
    if number == "sing":
        return None if form.endswith("s") else "dus" if form == "dû" else f"{form}s"
    invariable = re.search(r"(pris|mis|quis|assis|clos|inclus)$", form) and not form.endswith(
        ("dormis", "frémis")
    )
    return form[:-1] if form.endswith("s") and not invariable else None


def other_verb(form: str, number: str) -> str | None:
    """The third person of the same tense."""
    side = 0 if number == "sing" else 1
    for pair in IRREGULAR.items():
        if form == pair[side]:
            return pair[1 - side]
    others = {form.removesuffix(pair[side]) + pair[1 - side] for pair in ENDINGS if form.endswith(pair[side])}
    verbs = {verb for verb in others if _same_verb(*((form, verb) if side == 0 else (verb, form)))}
    return verbs.pop() if len(verbs) == 1 and not AMBIGUOUS.search(form) else None


def _same_verb(singular: str, plural: str) -> bool:
    """A singular such as `change` may be listed as a noun, so there the plural's infinitive decides."""
    infinitive = lemmatize(plural, lang="fr")
    if not (is_known(singular, lang="fr") and is_known(plural, lang="fr")):
        return False
    if singular.endswith("e"):  # In other verbs it is a subjunctive, whose plural may be an indicative.
        return infinitive.endswith(("er", "vrir", "frir"))
    return lemmatize(singular, lang="fr") == infinitive
