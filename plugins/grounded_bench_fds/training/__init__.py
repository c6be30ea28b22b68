"""From boxed pictures to a model."""
