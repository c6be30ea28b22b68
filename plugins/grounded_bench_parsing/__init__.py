"""Dependency parsing on an encoder."""
