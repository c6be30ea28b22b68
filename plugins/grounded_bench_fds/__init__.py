"""Functional Distributional Semantics."""
