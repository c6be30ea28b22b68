"""Declarative tasks: from a YAML file and its data to the requests that a model must answer."""
