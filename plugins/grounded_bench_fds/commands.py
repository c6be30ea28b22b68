"""The commands' flags. docs/fds.md describes them."""

from pathlib import Path
from typing import Any

import click

from grounded_bench.cli import options

MOST_SHOWN = 10
_count = click.IntRange(min=1)


@click.command()
@click.option(
    "--relationships",
    metavar="FILE",
    type=options.path,
    help="Visual Genome's relationships.json, which may be zipped (default: the drawn scenes)",
)
@options.image_dir(help="a folder or zip of the pictures; may be repeated (default: the folder of FILE)")
@click.option("--allow_missing_images", is_flag=True, help="leave out pictures that are absent or damaged")
@options.output_path(required=True, help="a new folder for the model")
@click.option(
    "--features",
    metavar="NAME",
    help="an image classifier, or pixels (default: microsoft/resnet-50, and pixels for the drawn scenes)",
)
@click.option(
    "--event_box",
    type=click.Choice(["union", "picture"]),
    default="union",
    help="what shows an event: the box around its participants (the default), or the whole picture",
)
@click.option(
    "--dimensions", metavar="N", type=_count, help="of a pixie (default: a tenth of the triples, up to 100)"
)
@click.option(
    "--min_pair_count",
    metavar="N",
    type=click.IntRange(min=0),
    help="how often a relation must occur with its subject or object (default: 1 in 20,000, up to 101)",
)
@click.option(
    "--held_out",
    metavar="X",
    type=click.FloatRange(0, 1, max_open=True),
    default=0.1,
    help="the share of the pictures to test on (default: 0.1)",
)
@click.option(
    "--epochs", metavar="N", type=_count, help="of the lexicon (default: 20, or enough for 2,000 steps)"
)
@click.option(
    "--weight_decay",
    metavar="X",
    type=click.FloatRange(0, 1),
    help="of the lexicon (default: 1 over the number of words read)",
)
@options.seed(type=click.IntRange(min=0), help="of the split and the order (default: 0)")
@options.device()
@options.no_cache(help="keep no features for a later run")
def train_fds(**flags: Any) -> None:
    """Train a Functional Distributional Semantics model on boxed pictures."""
    from grounded_bench_fds.training.job import run

    for line in run(**flags):
        print(line, flush=True)


@click.command()
@click.argument("folder", metavar="MODEL", type=options.path)
@click.argument("words", metavar="[WORD]...", nargs=-1)
@click.option("--subject", metavar="WORD", default="", help="the situation's subject")
@click.option("--verb", metavar="WORD", default="", help="its verb or relation")
@click.option("--object", metavar="WORD", default="", help="its object")
@click.option(
    "--about",
    type=click.Choice(["subject", "verb", "object"]),
    required=True,
    help="the one of which each WORD may be true",
)
@options.comma_list(
    "--model_args", metavar="KEY=VALUE", help="beta, weight_decay or lemmas, as for --model fds"
)
def ask_fds(
    folder: Path, words: tuple[str, ...], about: str, model_args: list[str] | None, **situation: str
) -> None:
    """Print how likely each word is to be true of an entity in a situation.

    MODEL is a folder from train-fds. Without a WORD, it prints the ten truest.
    """
    from grounded_bench_fds.model import Model

    settings = dict(pair.partition("=")[::2] for pair in model_args or ())
    model = Model.load(folder, **settings)
    truths = model.truths(words or None, about=about, **situation)
    for word in words or sorted(truths, key=truths.__getitem__, reverse=True)[:MOST_SHOWN]:
        print(f"{truths[word]:<9.3g} {word}")
