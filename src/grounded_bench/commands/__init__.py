"""The built-in commands. Each imports what it needs late, so that `--help` stays quick."""
