"""The kind `surprisal`: stimuli with a row per sentence, scored word by word. See docs/surprisal.md."""
