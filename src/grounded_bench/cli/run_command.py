"""The `run` command."""

from collections.abc import Sequence

from grounded_bench.cli.parser import Joined, Parser


def run(parser: Parser, words: Sequence[str]) -> None:
    """Run tasks on a model. This is the default command."""
    parser.flag("--tasks", "tasks or groups", metavar="A,B", action=Joined)
    parser.flag("--model", "the model backend (default: hf)", metavar="NAME")
    parser.flag("--model_args", "its options, such as pretrained=gpt2", metavar="K=V,...", action=Joined)
    parser.sample()
    parser.flag("--prompts", "only these prompts", metavar="A,B", action=Joined)
    parser.flag("--extra_prompts", "a YAML file of your own prompts, by task", metavar="FILE")
    parser.flag("--num_fewshot", "show N solved examples before each item", metavar="N")
    parser.flag("--task_args", "a task's own parameters; see its card", metavar="K=V,...", action=Joined)
    parser.flag("--output_path", "where results go (default: results)", metavar="DIR")
    parser.data_dir()
    parser.include_path()
    parser.flag("--image_dir", "a folder or zip that holds a task's pictures", metavar="DIR", action="append")
    parser.flag(
        "--allow_missing_images", "run on the pictures at hand, as a partial result", action="store_true"
    )
    parser.flag(
        "--controls", "for picture tasks: blind (default), shuffled, or none", metavar="A,B", action=Joined
    )
    parser.flag("--device", "such as cpu, cuda:0 or mps (default: the best present)", metavar="NAME")
    parser.flag("--batch_size", "at most N texts in a batch (default: auto, by tokens)", metavar="N")
    parser.flag("--no_cache", "neither read nor write the response cache", action="store_true")
    parser.flag("--dry_run", "count requests and tokens, and ask the model nothing", action="store_true")
    if not words:
        parser.print_help()
        return
    options = parser.read(words)
    if "tasks" not in options:
        parser.error("--tasks is required; `grounded-bench list` shows them")

    from grounded_bench.cli.evaluate import evaluate

    try:
        evaluate(**options, verbose=True, distributed=True)
    except KeyboardInterrupt:
        kept = "" if options.get("no_cache") else " Scores so far are cached: run the same command to resume."
        raise KeyboardInterrupt(f"Finished tasks are saved.{kept}") from None
