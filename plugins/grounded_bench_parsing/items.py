"""The loader `conllu`: a row for each word of the test treebank."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from grounded_bench import BenchError, Row
from grounded_bench_parsing.head import Parser
from grounded_bench_parsing.recipe import Lessons, Settings
from grounded_bench_parsing.treebank import Tree, read_treebank

SPLITS = ("train", "dev", "test")
OTHER = "other"
HELD_OUT_EVERY = 10
MOST_TEXTS = 12


def load(files: Sequence[Path], **parameters: str) -> Iterator[Row]:
    """`files` are train and test, or train, dev and test. A parameter of the same name replaces one."""
    if len(files) not in (2, 3):
        raise BenchError("`data` must name the treebanks train and test, or train, dev and test.")
    paths = dict(zip(SPLITS if len(files) == 3 else SPLITS[::2], files, strict=True))
    paths |= {split: Path(named) for split in SPLITS if (named := parameters.pop(split, ""))}
    settings = Settings.parse_from(parameters, "--task_args")
    trees = {split: read_treebank(path) for split, path in paths.items()}
    test = trees.pop("test")
    for split, seen in trees.items():
        known = {tree.words for tree in seen}
        if 2 * (shared := sum(tree.words in known for tree in test)) > len(test):
            raise BenchError(
                f"{shared:,} of the {len(test):,} test sentences are also in {paths[split]}, "
                "so the scores would mean nothing."
            )
    parser = Parser(_lessons(trees["train"], trees.get("dev"), paths["train"]), settings)
    texts = dict(Counter(tree.document for tree in test if tree.document).most_common(MOST_TEXTS))
    for number, tree in enumerate(test, 1):
        for place, order in enumerate(word_orders(tree), 1):
            values = {
                "id": f"{number}.{place}",
                "sentence": number,
                "sent_id": tree.sent_id,
                "place": place,
                "word": tree.words[place - 1],
                "relation": tree.relations[place - 1],
                "text": tree.document if tree.document in texts else OTHER,
                "order": order,
                "tree": tree,
                "parser": parser,
            }
            yield Row(values, tree.origin)


def _lessons(train: list[Tree], dev: list[Tree] | None, path: Path) -> Lessons:
    if dev:
        return Lessons(tuple(train), tuple(dev))
    if len(train) < HELD_OUT_EVERY:
        raise BenchError(f"{path} has under {HELD_OUT_EVERY} sentences, which is too few to hold some out.")
    kept = (tree for number, tree in enumerate(train, 1) if number % HELD_OUT_EVERY)
    return Lessons(tuple(kept), tuple(train[HELD_OUT_EVERY - 1 :: HELD_OUT_EVERY]))


def word_orders(tree: Tree) -> list[str]:
    """For the subject and the object of a word that has exactly one of each, the order of the three."""
    arguments: dict[int, list[tuple[int, str]]] = {}
    for word, (head, relation) in enumerate(zip(tree.heads, tree.relations, strict=True), 1):
        if role := {"nsubj": "S", "obj": "O"}.get(relation):
            arguments.setdefault(head, []).append((word, role))
    orders = [OTHER] * len(tree.words)
    for verb, found in arguments.items():
        if sorted(role for _, role in found) == ["O", "S"]:
            for word, _ in found:
                orders[word - 1] = "".join(role for _, role in sorted([*found, (verb, "V")]))
    return orders
