"""How the learning rate changes, in both kinds of training."""

WARM_UP = 0.06


def rate_share(done: float) -> float:
    """Of the peak rate, when this share of a run is done. It rises linearly, and then falls linearly to 0."""
    return min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
