"""ImpliCA: does one event cause another, and does it come first?"""
