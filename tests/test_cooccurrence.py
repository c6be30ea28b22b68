"""The text-only baseline, and `leakage`."""

import gzip
import math
import re
import tempfile
import zipfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grounded_bench import BenchError
from grounded_bench.cli import main
from grounded_bench_cooccurrence import counts
from grounded_bench_cooccurrence.leaks import given_away
from support import run

WORDS = ["sky", "blue", "grass"]
CORPUS = "The sky is blue. " * 20 + "Green grass grows! " * 20 + "Blue snow?\n\nNothing here.\n" * 20
ROWS = "thing,colour\nsky,blue\ngrass,green\nsnow,green\ncoal,blue\n"
COLOURS = {"kind": "cloze", "choices": ["blue", "green"], "gold": "{{ colour }}"}
COLOURS["prompts"] = {"a": "{{ thing }}: {{ blank }}", "b": "See {{ thing }}, so {{ blank }}"}


@given(
    st.lists(st.sampled_from([*WORDS, "Sky", "skyline", ".", "\n\n", "\n", "?"]), max_size=45),
    st.integers(12, 60),
)
def test_streamed_counts_equal_a_plain_count_wherever_the_chunks_end(tokens, chunk):
    text = " ".join(["blue", *tokens])
    sentences = [found for part in re.split(r"[.?\n]", text.lower()) if (found := set(part.split()))]
    with tempfile.NamedTemporaryFile() as file, patch.object(counts, "CHUNK", chunk):
        Path(file.name).write_text(text)
        found = counts.Counts([Path(file.name)], WORDS).pmi(WORDS, WORDS)

    def both(*words):
        return sum(sentence >= set(words) for sentence in sentences)

    plain = [
        math.log((both(a, b) + 1) / (both(a) * both(b) / len(sentences) + 1)) for a in WORDS for b in WORDS
    ]
    assert found.ravel().tolist() == pytest.approx(plain)


def test_it_answers_from_the_corpus_ties_without_evidence_and_notices_a_changed_corpus(make_task):
    def correct(corpus):
        _, samples = run(
            make_task(ROWS, **COLOURS), "cooccurrence", model_args={"corpus": corpus}, prompts="a"
        )
        return [sample["correct"] for sample in samples]

    Path("corpus.txt").write_text(CORPUS)
    Path("corpus.gz").write_bytes(gzip.compress(CORPUS.encode()))
    assert correct("corpus.txt") == correct("corpus.gz") == [1, 1, 0, 0.5]
    Path("corpus.txt").write_text(CORPUS + "Blue coal. " * 9)
    assert correct("corpus.txt")[3] == 1
    Path("corpus.txt").write_text(CORPUS, encoding="utf-16")
    with pytest.raises(BenchError, match="not UTF-8"):
        correct("corpus.txt")


def test_it_rates_similarity(make_task):
    Path("corpus.txt").write_text(CORPUS)
    keys = {"kind": "similarity", "choices": None, "gold": None, "phrases": ["{{ a }}", "{{ b }}"]}
    rows = "a,b,rating\ngrass,green,9\nsky,blue,7\nsky,coal,4\nsky,grass,1\n"
    task = make_task(rows, **keys, tags="rating", prompts={"bare": "{{ phrase }}"})
    assert run(task, "cooccurrence", model_args="corpus=corpus.txt")[0]["mean"] == pytest.approx(1)


def test_leakage_lists_what_is_given_away_and_splits_a_run(make_task, scripted, capsys):
    Path("corpus.txt").write_text(CORPUS)
    scripted.score = lambda text, option: -1.0 - ((option == "green") != ("grass" in text or "coal" in text))
    run(task := make_task(ROWS, **COLOURS), "scripted")
    assert main(["leakage", "results", "--corpus", "corpus.txt", "--include_path", str(task)]) == 0
    printed = capsys.readouterr().out
    assert "gives away 2 of 4 items" in printed
    assert re.findall(r"(?m)^  (\d)\t(\w+)\t", printed) == [("1", "blue"), ("2", "green")]
    assert re.findall(r"(given away|the rest): +(\S+)", printed) == [
        ("given away", "1.000"),
        ("the rest", "0.000"),
    ]


def test_only_the_prompts_that_an_item_met_count_towards_giving_it_away():
    empty = math.nan
    outcomes = np.array([[1, 1, 0, empty, empty], [1, 0, empty, empty, empty], [empty, empty, 1, 0.5, 0.5]])
    assert given_away(["most", "half", "tied"], outcomes) == {"most"}


def test_leakage_writes_the_lines_that_state_an_answer(make_task, capsys):
    stating = ["Blue skies.", "the GRASS was green", "an orange orange", "a snow, a green hat"]
    silent = ["the sky is green", "green grasshopper", "an orange", "blue: the end", "sky", "blue"]
    with zipfile.ZipFile("corpus.zip", "w") as archive:
        archive.writestr("a.txt", "\r\n".join([*stating, *silent]))
        archive.writestr("b/c.txt", f"\ufeff{stating[0]}  \n")
        archive.writestr("__MACOSX/._a.txt", b"\0\5")
    keys = COLOURS | {
        "choices": ["blue", "green", "orange"],
        "prompts": {"a": "The {{ thing }}: {{ blank }}"},
    }
    task = make_task(ROWS + "orange,orange\n", **keys)
    command = f"leakage --tasks kitchen --corpus corpus.zip --include_path {task} --lines found.txt".split()
    assert main(command) == 0
    assert "5 lines state an answer. found.txt has the 4 distinct ones." in capsys.readouterr().out
    assert main(command) == 1
    assert "already exists" in capsys.readouterr().err
    assert Path("found.txt").read_text().splitlines() == stating
