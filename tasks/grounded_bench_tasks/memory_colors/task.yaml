include: ../_colors.yaml
name: memory_colors
title: Memory Colors
version: 2
groups: [core, text, all]
domain: colours
description: The typical colour of 109 well-known objects.
intro:
  question: What colour is a well-known object?
  example: The colour of a ripe persimmon is ___.
  answer: orange
source: https://github.com/lovhag/measure-visual-commonsense-knowledge
licence: none stated
citation: >-
  Norlund, Hagström & Johansson (2021). Transferring Knowledge from Vision to Language: How to Achieve it
  and how to Measure it? arXiv:2109.11321.
data:
  - path: memory_colors/memory_colors.jsonl
    url: https://raw.githubusercontent.com/lovhag/measure-visual-commonsense-knowledge/c5a28c37c6b6a9774f73c55af4720e99b3a21b30/memory_colors/data/memory_colors.jsonl
    sha256: e5e3bd2993bf5a464066f9f46f6bfeb73ab8b969d7d5d52a6689fc7a56e0364b
metrics:
  accuracy:
    description: the share of objects whose colour is the likeliest of the 11
  published:
    description: accuracy on the 13 published templates
    published:
      released with the data: {bert-base-uncased: 0.252}
  balanced_accuracy:
    description: accuracy averaged over the colours
    options: {balance: gold}
