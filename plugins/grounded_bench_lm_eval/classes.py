"""What is known about lm-eval's model classes without importing them."""

HF_CLASSES = ("hf", "hf-auto", "huggingface")
"""The names of the class that runs a transformers model."""
