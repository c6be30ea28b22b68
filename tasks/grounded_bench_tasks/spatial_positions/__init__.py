"""The spatial positions task: where a person is during an action."""
