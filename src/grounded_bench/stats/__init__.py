"""Statistics. They read sample records only, so they can be recomputed without a model."""
