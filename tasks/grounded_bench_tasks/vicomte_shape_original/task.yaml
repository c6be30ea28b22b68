include: ../vicomte_shape/task.yaml
name: vicomte_shape_original
title: ViComTe shape (original)
groups: [vicomte_original, all]
description: ViComTe's shape set as its authors scored it, for masked models.
intro:
  question: What shape does a kind of object have, as ViComTe's authors scored it?
  example: The shape of a tambourine is ___.
  answer: round
synonyms:
  polygon: [heptagon, hexagon, pentagon]
  rhombus: [diamond]
  round: [circle]
prompts_per_item: all
published_prompts: []
first_token: true
prompts:
  can_be_of: "{{ thing }} can be of shape {{ blank }} ."
  has: "{{ thing }} has shape {{ blank }} ."
  is_of: "{{ thing }} is of shape {{ blank }} ."
  shape_can_be: "The shape of {{ thing }} can be {{ blank }} ."
  shape_is: "The shape of the {{ thing }} is {{ blank }} ."
  bare: "{{ blank }} {{ thing }} ."
  this_is: "This is a {{ blank }} {{ thing }} ."
metrics:
  spearman:
    use: distribution_spearman
    description: Spearman's correlation over an object's classes
  accuracy: {}
  best_prompt_spearman:
    use: distribution_spearman
    best_prompt: true
    published:
      Zhang et al.: {bert-base-cased: 0.482, roberta-base: 0.454, OSCAR: 0.527}
  best_prompt_accuracy:
    best_prompt: true
    published:
      Zhang et al.: {bert-base-cased: 0.643, roberta-base: 0.693, OSCAR: 0.893}
