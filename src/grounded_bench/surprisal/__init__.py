"""The kind `surprisal`: stimuli with a row per sentence, scored word by word. See docs/surprisal.md."""

from grounded_bench.surprisal.profile import Profile, profile_of

__all__ = ["Profile", "profile_of"]
