"""CoDa: people's distributions over the colours of objects."""
