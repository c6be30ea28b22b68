"""The kind `surprisal`: stimuli with a row per sentence, scored word by word. See docs/surprisal.md."""

from grounded_bench.surprisal.profile import Profile, profile_of
from grounded_bench.surprisal.words import CLOSING, region_texts

__all__ = ["CLOSING", "Profile", "profile_of", "region_texts"]
