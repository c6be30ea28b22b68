"""Number agreement in English: sentences from a treebank, and from templates."""
