"""Emerson's test of whether conditionals fit one joint distribution."""
