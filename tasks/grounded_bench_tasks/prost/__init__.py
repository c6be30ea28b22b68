"""The PROST task: physical reasoning about objects."""
