"""The ExpliCa task: choosing a connective by perplexity."""
