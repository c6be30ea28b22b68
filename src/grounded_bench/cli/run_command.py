"""The `run` command."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import click

from grounded_bench import registry
from grounded_bench.cli import options
from grounded_bench.cli.dispatch import description

ABOUT = """\
Measure what models know about events, causes, colours and space, over many prompts.

\b
  grounded-bench --tasks implica --model hf
  grounded-bench COMMAND --help
"""


class _DefaultCommand(click.Command):
    """Its help is the whole program's, so it lists the commands."""

    def format_help_text(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write_paragraph()
        formatter.write_text(ABOUT)
        commands = sorted(registry.commands().items())
        with formatter.section("Commands"):
            formatter.write_dl([(name, description(command).split("\n")[0]) for name, command in commands])


def _joined(context: click.Context, option: click.Parameter, given: Sequence[str]) -> str | None:
    return ",".join(given) or None


_key_values = partial(options.comma_list, metavar="K=V,...", callback=_joined)


@click.command(cls=_DefaultCommand, no_args_is_help=True)
@options.tasks()
@click.option("--config", metavar="FILE", help="a YAML file of these flags, with several models")
@click.option("--model", metavar="NAME", help="the model backend (default: hf)")
@_key_values("--model_args", help="its options, such as pretrained=gpt2")
@options.limit()
@options.seed()
@options.comma_list("--prompts", help="only these prompts; `published` names a task's published prompts")
@click.option("--prompts_per_item", metavar="N|all", help="how many prompts of a task's bank each item meets")
@click.option("--extra_prompts", metavar="FILE", help="a YAML file of your own prompts, by task")
@click.option("--num_fewshot", metavar="N", help="show N solved examples before each item")
@_key_values("--task_args", help="a task's own parameters; see its card")
@options.output_path(help="where results go (default: results)")
@options.data_dir()
@options.include_path()
@options.image_dir()
@click.option("--allow_missing_images", is_flag=True, help="run on the pictures at hand, as a partial result")
@options.comma_list("--controls", help="for picture tasks: blind (default), shuffled, or none")
@options.device()
@click.option("--batch_size", metavar="N", help="at most N texts in a batch (default: auto, by tokens)")
@options.no_cache()
@click.option("--dry_run", is_flag=True, help="count requests and tokens, and ask the model nothing")
@click.pass_context
def run(context: click.Context, /, **flags: Any) -> None:
    """Run tasks on a model. This is the default command."""
    if not (flags["tasks"] or flags["config"]):
        raise click.UsageError("--tasks is required; `grounded-bench list` shows them")

    from grounded_bench.cli.evaluate import evaluate
    from grounded_bench.cli.study import run_study

    typed = click.core.ParameterSource.COMMANDLINE
    given = {name: value for name, value in flags.items() if context.get_parameter_source(name) == typed}
    try:
        if "config" in given:
            run_study(**given, verbose=True, distributed=True)
        else:
            evaluate(**given, verbose=True, distributed=True)
    except KeyboardInterrupt:
        kept = "" if flags["no_cache"] else " Scores so far are cached: run the same command to resume."
        raise KeyboardInterrupt(f"Finished tasks are saved.{kept}") from None
