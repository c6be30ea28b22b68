"""The largest inputs that are accepted. docs/data.md lists them."""

TASK_FILE_BYTES = 1_000_000
PROMPTS = 1_000
DATA_FILE_BYTES = 500_000_000
"""Unpacked, for a compressed format."""
ROWS = 1_000_000
TEXT_LENGTH = 100_000
"""Characters in one cell, or in what one template renders."""
SAMPLES = 5_000_000
"""Items x prompts x questions x conditions, in one task's run."""
TEMPLATE_STEPS = 1_000_000
"""In one rendering. tasks/jinja/steps.py says what a step is."""
TASK_STEPS = 10_000_000
TASK_TEXT_BYTES = 700_000_000
"""These two are sums over a task's renderings, of what each takes beyond a free share."""
PROMPT_STEPS = 250_000
"""The syntax of all a task's prompts, once its parts are filled in."""
