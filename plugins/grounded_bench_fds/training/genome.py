"""Reading boxed relations in Visual Genome's format, one picture at a time."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import ijson
import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, ValidationError

from grounded_bench import BenchError, Picture, PictureFinder, first_line, loader
from grounded_bench.utils import corpus_pieces
from grounded_bench_fds.vocabulary import normalised

SUFFIXES = (".jpg", ".jpeg", ".png", ".webp")
_Pixels = Annotated[float, Field(gt=-1e9, lt=1e9)]


class _Thing(BaseModel):
    x: _Pixels
    y: _Pixels
    w: _Pixels
    h: _Pixels
    name: str | None = None
    names: list[str] | None = None
    synsets: list[str] | None = None

    def word(self) -> str:
        lemmas = [re.sub(r"\.[a-z]\.\d+$", "", synset) for synset in self.synsets or []]
        return next(filter(None, map(normalised, [*lemmas, self.name or "", *(self.names or [])])), "")

    def corners(self) -> tuple[int, ...]:
        return tuple(map(round, (self.x, self.y, self.x + self.w, self.y + self.h)))


class _Relationship(BaseModel):
    subject: _Thing
    predicate: str
    object: _Thing


class _Entry(BaseModel):
    image_id: int | str
    relationships: list[_Relationship]
    scene: int | str | None = None
    picture: str | None = None


class Boxed(NamedTuple):
    picture: Picture
    group: str
    """Pictures of one group are held out together, and are one cluster."""
    words: NDArray[np.int32]
    """Triples by roles."""
    boxes: NDArray[np.int32]
    """Triples by subject and object by left, top, right and bottom."""


@dataclass
class Corpus:
    pictures: list[Boxed] = field(default_factory=list)
    words: dict[str, int] = field(default_factory=dict)
    left_out: Counter[str] = field(default_factory=Counter)


def drawn_scenes() -> Corpus:
    return _read((row.values for row in loader("scene_graphs")([])), Path(), PictureFinder(Path(), []), False)


def read_relationships(file: Path, image_dirs: Sequence[Path], allow_missing: bool) -> Corpus:
    if not file.is_file():
        raise BenchError(f"{file} is not a file.")
    return _read(_entries(file), file, PictureFinder(file.parent, image_dirs or [file.parent]), allow_missing)


def _entries(file: Path) -> Iterator[Any]:
    """Visual Genome's file would take many gigabytes if it were parsed whole."""
    parsed = ijson.sendable_list()
    parser = ijson.items_coro(parsed, "item", use_float=True)
    try:
        for piece in corpus_pieces(file):
            parser.send(piece.encode())
            yield from parsed
            parsed.clear()
        parser.close()
    except ijson.JSONError as error:
        raise BenchError(f"{file} is not one whole JSON list: {first_line(error)}") from None


def _read(entries: Iterable[Any], file: Path, finder: PictureFinder, allow_missing: bool) -> Corpus:
    corpus, missing = Corpus(), []
    for number, values in enumerate(entries, 1):
        entry = _validated(values, f"{file}, entry {number}")
        words, boxes = [], []
        for one in entry.relationships:
            triple = (one.subject.word(), normalised(one.predicate), one.object.word())
            if all(triple):
                words.append([corpus.words.setdefault(word, len(corpus.words)) for word in triple])
                boxes.append([one.subject.corners(), one.object.corners()])
            else:
                corpus.left_out["triples that lack a word"] += 1
        if not words:
            continue
        names = [entry.picture] if entry.picture else [f"{entry.image_id}{suffix}" for suffix in SUFFIXES]
        if name := next(filter(finder.exists, names), None):
            picture = finder.picture(name)
            group = picture.sha256 if entry.scene is None else str(entry.scene)
            corpus.pictures.append(
                Boxed(picture, group, np.array(words, np.int32), np.array(boxes, np.int32))
            )
        else:
            missing.append(names[0])
    if missing and not (allow_missing and corpus.pictures):
        raise BenchError(
            f"{len(missing):,} of the {len(missing) + len(corpus.pictures):,} pictures are missing, such as "
            f"{missing[0]}. Name their folder or zip file with --image_dir"
            + (", or leave them out with --allow_missing_images." if corpus.pictures else ".")
        )
    if not corpus.pictures:
        raise BenchError(
            f"{file} holds no triples. It must be a list of pictures, each with `relationships`."
        )
    corpus.left_out["missing pictures"] += len(missing)
    return corpus


def _validated(values: Any, origin: str) -> _Entry:
    if not isinstance(values, dict):
        raise BenchError(f"{origin}: each entry must be an object with `image_id` and `relationships`.")
    try:
        return _Entry.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        raise BenchError(f"{origin}, {'.'.join(map(str, problem['loc']))}: {problem['msg']}.") from None
