"""The command's flags. docs/continued-training.md describes them."""

from typing import Any

import click

from grounded_bench.cli import options

_count = click.IntRange(min=1)


@click.command(context_settings={"show_default": True})
@click.option("--pretrained", metavar="NAME", required=True, help="a masked model on the Hub, or its folder")
@click.option("--revision", metavar="NAME", help="a branch, tag or commit on the Hub")
@click.option("--trust_remote_code", is_flag=True, help="run the model's own code, if it has any")
@click.option(
    "--corpus",
    metavar="PATH",
    type=options.path,
    required=True,
    help="a UTF-8 text file, which may be gzipped or zipped, or a folder of them",
)
@click.option(
    "--exclude", metavar="PATH", type=options.path, help="lines to leave out, as from leakage --lines"
)
@options.output_path(required=True, help="a new folder for the model")
@click.option("--epochs", metavar="N", type=_count, default=1, help="passes over the corpus")
@click.option("--max_steps", metavar="N", type=_count, help="stop sooner, after N updates")
@click.option("--batch_tokens", metavar="N", type=_count, default=2048, help="tokens in one update")
@click.option("--max_length", metavar="N", type=click.IntRange(min=8), default=512, help="split longer lines")
@click.option(
    "--rate", metavar="X", type=click.FloatRange(0, 1, min_open=True), default=5e-5, help="peak learning rate"
)
@click.option(
    "--mask_share",
    metavar="X",
    type=click.FloatRange(0, 1, min_open=True),
    default=0.15,
    help="tokens to predict",
)
@click.option(
    "--precision",
    type=click.Choice(["float32", "bfloat16"]),
    default="float32",
    help="of the arithmetic; the weights stay float32",
)
@options.seed(type=click.IntRange(min=0), help="of the order, masks and dropout (default: 0)")
@options.device()
def continue_training(**flags: Any) -> None:
    """Continue a masked model's training on a corpus, and write a model folder."""
    from grounded_bench_parsing.pretraining.job import run

    for line in run(**flags):
        print(line, flush=True)
