"""A corpus that the user names: a UTF-8 text file, which may be gzipped or zipped, or a folder of them."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from grounded_bench.errors import BenchError, first_line

_PIECE = 1 << 20


def corpus_files(corpus: Path) -> list[Path]:
    found = sorted(corpus.rglob("*")) if corpus.is_dir() else [corpus]
    if files := [path for path in found if path.is_file() and not path.name.startswith(".")]:
        return files
    raise BenchError(f"The corpus {corpus} is neither a file nor a folder with files in it.")


def corpus_pieces(file: Path, size: int = _PIECE) -> Iterator[str]:
    """The file's text, at most `size` characters at a time. It ends with a line break."""
    with _explained(file):
        for stream in _streams(file):
            text = io.TextIOWrapper(stream, encoding="utf-8-sig")
            while piece := text.read(size):
                if "\0" in piece:
                    raise UnicodeError
                yield piece
            yield "\n"


def corpus_lines(files: Iterable[Path]) -> Iterator[str]:
    """The lines that are not blank, without the space around them."""
    for file in files:
        begun: list[str] = []
        for piece in corpus_pieces(file):
            *whole, rest = piece.split("\n")
            if whole:
                whole[0], begun = "".join([*begun, whole[0]]), []
            begun.append(rest)
            yield from filter(None, map(str.strip, whole))


def _streams(file: Path) -> Iterator[IO[bytes] | gzip.GzipFile]:
    if file.suffix.lower() != ".zip":
        with gzip.open(file) if file.suffix.lower() == ".gz" else file.open("rb") as stream:
            yield stream
        return
    with zipfile.ZipFile(file) as archive:
        for name in sorted(archive.namelist()):
            if not (name.endswith("/") or PurePosixPath(name).name.startswith(".")):
                with archive.open(name) as member:
                    yield member


@contextmanager
def _explained(file: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise BenchError(f"The corpus file {file} is not UTF-8 text.") from None
    # A zip file with a password, or an unknown compression, gives a RuntimeError.
    except (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile) as error:
        raise BenchError(f"Cannot read the corpus file {file}: {first_line(error)}") from None
