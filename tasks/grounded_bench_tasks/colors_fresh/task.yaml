include: ../_colors.yaml
name: colors_fresh
title: Fresh colours
version: 2
description: The Memory Colors prompts on new, model-written objects.
intro:
  question: What colour is an object that no published set asks about?
  example: The colour of a ripe persimmon is ___.
  answer: orange
groups: [starter, all]
redistributable: true
source: this project; model-written and model-labelled
licence: the same as grounded-bench
data: items.csv
metrics:
  accuracy:
    description: the share of objects whose colour is the likeliest of the 11
