"""Asking whether a word is true of an entity, for a model that takes words in roles and reads no text."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from grounded_bench.errors import BenchError
from grounded_bench.requests import Request, Response

ROLES = ("subject", "verb", "object")


class Entity(NamedTuple):
    """One participant of a situation, or its event."""

    role: str
    """One of ROLES. It is empty for a lone word whose class is not known, and the model then decides."""
    words: tuple[str, ...]
    """The situation's word for each of ROLES, empty where it has none. Without a role, the one word."""

    @classmethod
    def named(cls, word: str, role: str = "") -> Entity:
        """An entity of which nothing is known but one word."""
        return cls(role, tuple(word * (each == role) for each in ROLES) if role else (word,))

    @classmethod
    def within(cls, role: str, subject: str = "", verb: str = "", object: str = "") -> Entity:
        if role not in ROLES:
            raise BenchError(f"an entity's role is one of {', '.join(ROLES)}, and not {role!r}.")
        if not any(words := (subject.strip(), verb.strip(), object.strip())):
            raise BenchError("a situation needs a subject, a verb or an object.")
        return cls(role, words)

    def readable(self) -> str:
        said = " ".join(filter(None, self.words))
        return f"the {self.role} in: {said}" if self.role else said


@dataclass(frozen=True, slots=True)
class Truths(Response):
    """Its `scores` are between 0 and 1, one for each entity."""

    unknown: tuple[int, ...] = ()
    """The places of the entities that the model lacks a word for, which score 0. If it lacks the word that
    was asked about, they are all here."""


@dataclass(frozen=True, slots=True)
class WordTruth(Request):
    """Score how likely the word `text` is to be true of each of `entities`."""

    response_type: ClassVar[type[Response]] = Truths
    text: str
    entities: tuple[Entity, ...]
