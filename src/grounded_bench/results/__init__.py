"""The stored formats: writing a result, reading it back, and migrating those of earlier releases."""
