"""Getting data files, and reading them into rows."""
