"""ImpliCA's pairs, read from the probability of one sentence after the other."""
