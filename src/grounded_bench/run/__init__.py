"""A run, in steps that pass values on: plan the tasks, assign them to a model, collect, and finish."""
