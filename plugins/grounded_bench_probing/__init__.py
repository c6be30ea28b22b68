"""Probes of hidden states, and attention masking."""
