include: ../_events.yaml
name: events_fresh
title: Fresh events
version: 1
description: New, model-written events against their role reversals.
intro:
  question: Which of two newly written events is plausible?
  example: |-
    The locksmith oiled the hinge.
    The hinge oiled the locksmith.
  answer: the first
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
