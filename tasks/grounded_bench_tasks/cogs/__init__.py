"""COGS as a few-shot task."""
