"""From responses to samples, and from samples to the outcomes and figures that a task declares."""
