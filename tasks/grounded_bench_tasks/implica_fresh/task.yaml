include: ../_implica.yaml
name: implica_fresh
title: ImpliCA fresh
version: 2
description: ImpliCA's questions on new, model-written pairs.
intro:
  question: Does one newly written event cause another, or only come before it?
  example: |-
    A: The lid of the blender came off.
    B: Soup splashed onto the ceiling.
    Does A cause B? Does A come before B?
  answer: Yes, and Yes
groups: [starter, all]
redistributable: true
source: this project; model-written and model-labelled
licence: the same as grounded-bench
data: items.csv
prompts_per_item: 16  # So that each prompt meets about 50 of the few pairs.
cluster: topic
slices: relation
