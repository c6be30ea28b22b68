"""Plumbing that every stage uses: hashes, folders, corpora, limits, Unicode forms and the launcher."""

from grounded_bench.utils import launcher
from grounded_bench.utils.corpus import corpus_files, corpus_lines, corpus_pieces
from grounded_bench.utils.folders import cache_folder, data_folder, naming, require_writable, write_atomically
from grounded_bench.utils.hashing import hash_file, hash_files, hash_json, remembered
from grounded_bench.utils.process_state import seldom_collecting
from grounded_bench.utils.text import never_a_formula

__all__ = [
    "cache_folder",
    "corpus_files",
    "corpus_lines",
    "corpus_pieces",
    "data_folder",
    "hash_file",
    "hash_files",
    "hash_json",
    "launcher",
    "naming",
    "never_a_formula",
    "remembered",
    "require_writable",
    "seldom_collecting",
    "write_atomically",
]
