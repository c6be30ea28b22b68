"""Synthetic picture sets, drawn from fixed seeds. The loaders are `spatial.load` and `events.load`."""
