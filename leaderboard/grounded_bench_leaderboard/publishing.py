"""Putting files on disk: a site, a single export, and compact results."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from grounded_bench import BenchError, Catalog
from grounded_bench.results import FILES, StoredRun, read_runs
from grounded_bench.utils import hash_json, naming, require_writable, write_atomically
from grounded_bench_leaderboard.boards import Standings
from grounded_bench_leaderboard.models import slug_of

MANIFEST = ".grounded-bench-site"
"""Lists the files of a site, so that the next build replaces those and no others."""


def save(file: Path, content: bytes) -> None:
    if file.name in FILES:
        raise BenchError(f"{file.name} is the name of a stored result. Choose another.")
    require_writable(file.parent, "output folder")
    write_atomically(file, [content])


def publish(files: Mapping[str, bytes], site: Path) -> None:
    require_writable(site, "site's folder")
    manifest = site / MANIFEST
    earlier = set(manifest.read_text(encoding="utf-8").splitlines()) if manifest.exists() else set()
    if foreign := [name for name in files if name not in earlier and (site / name).exists()]:
        raise BenchError(f"{site / foreign[0]} is not from an earlier build. Choose another --output_path.")
    write_atomically(manifest, ["\n".join(sorted({*earlier, *files})).encode()])
    for name, content in files.items():
        (site / name).parent.mkdir(exist_ok=True)
        with naming(site / name):
            (site / name).write_bytes(content)
    for stale in (site / name for name in earlier - files.keys()):
        if stale.resolve().is_relative_to(site.resolve()) and stale.is_file():
            stale.unlink()
    write_atomically(manifest, ["\n".join(sorted(files)).encode()])


def submitted(runs: Sequence[StoredRun], output: Path, catalog: Catalog) -> Iterator[str]:
    """Copy the runs that would be ranked among those already there, and yield a line about each."""
    there = read_runs([output]) if any(output.rglob(FILES[0])) else []
    entries = Standings([*runs, *there], catalog).entries
    for entry in entries:
        if entry.run.stored in there:
            continue
        if not entry.rank:
            yield f"Left out {entry.run.folder}: {'; '.join(entry.reasons)}."
            continue
        result = entry.result
        key = hash_json([result.folder, result.provenance.created, result.mean])[:8]
        require_writable(
            folder := output / entry.model.slug / f"{slug_of(result.task)}-{key}", "output folder"
        )
        for name in reversed(FILES):
            write_atomically(folder / name, [(entry.run.folder / name).read_bytes()])
        yield f"Added {folder}"
    for entry in entries:
        if entry.run.stored in there and not entry.rank:
            yield f"Remove {entry.run.folder} in your pull request: {'; '.join(entry.reasons)}."
    given = {run.result.model_dump_json() for run in runs}
    if not any(entry.rank and entry.result.model_dump_json() in given for entry in entries):
        raise BenchError("None of these runs would be ranked, so none was added.")
