include: ../_captions.yaml
name: spatial_scenes
title: Spatial scenes
version: 3
description: Is a spatial caption true of a synthetic drawing?
intro:
  question: Is a spatial caption true of a synthetic drawing?
  example: |-
    [a drawing of a cat, with a tree on its right]
    The cat is to the left of the tree.
  answer: true
groups: [starter_vision, all]
redistributable: true
source: this project; synthetic
licence: the same as grounded-bench
loader: spatial_scenes
image: "{{ picture }}"
image_drawn: true
cluster: scene
slices: axis
metrics:
  accuracy:
    description: the share of captions judged rightly
  yes_rate:
    description: how often the answer is Yes
    use: answer_rate
    options: {answer: "Yes"}
  auroc:
    description: AUROC of the log-odds of Yes
    use: auroc
    options: {answer: "Yes"}
