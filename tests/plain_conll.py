"""The CoNLL 2018 scorer's rules where the words are given, written without the product's reader."""

import re


def words_of(text):
    """For each sentence, the ten cells of each syntactic word."""
    blocks = ([line.split("\t") for line in block.splitlines()] for block in text.split("\n\n"))
    return [words for block in blocks if (words := [cells for cells in block if cells[0].isdigit()])]


def with_predictions(gold, samples):
    """The gold file with one seed's tags, heads and relations, as a parser would write it."""
    guesses = iter(samples)

    def replaced(line):
        cells, sample = line[0].split("\t"), next(guesses)
        assert cells[1] == sample["extra"]["word"]
        cells[3], cells[6:8] = sample["extra"]["upos"], sample["prediction"].split(":")
        return "\t".join(cells)

    return re.sub(r"(?m)^\d+\t.*", replaced, gold)


def counts(gold, system):
    """For each sentence, its words, and how many are right by UPOS, UAS and LAS. A non-tree is an error."""
    found = []
    for truth, guess in zip(words_of(gold), words_of(system), strict=True):
        assert [cells[6] for cells in guess].count("0") == 1
        for start in range(1, len(guess) + 1):
            word = start
            for _ in guess:
                word = word and int(guess[word - 1][6])
            assert word == 0
        pairs = list(zip(truth, guess, strict=True))
        attached = [(t, g) for t, g in pairs if t[6] == g[6]]
        labelled = sum(t[7].split(":")[0] == g[7].split(":")[0] for t, g in attached)
        tagged = sum(t[3] == g[3] for t, g in pairs)
        found.append({"words": len(pairs), "upos": tagged, "uas": len(attached), "las": labelled})
    return found
