include: ../_events.yaml
name: events_fresh
version: 1
description: New, model-written events against their role reversals.
groups: [starter, all]
redistributable: true
source: this project; model-written and model-labelled
licence: the same as grounded-bench
data: items.csv
classes: type
slices: type
metrics:
  accuracy:
    description: the share of pairs in which the plausible sentence scores higher
