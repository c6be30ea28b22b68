include: ../vicomte_color/task.yaml
name: vicomte_color_original
title: ViComTe colour (original)
groups: [vicomte_original, all]
description: ViComTe's colour set as its authors scored it, for masked models.
intro:
  question: Which colours does a kind of object have, as ViComTe's authors scored it?
  example: A marigold is ___.
  answer: mostly orange or yellow
synonyms:
  blue: [aqua, azure, cyan, indigo, navy]
  brown: [khaki, tan]
  gray: [grey]
  green: [turquoise]
  orange: [amber]
  pink: [magenta]
  purple: [lavender, violet]
  red: [burgundy, crimson, maroon, scarlet]
  white: [beige]
  yellow: [blond, gold, golden]
prompts_per_item: all
published_prompts: []
first_token: true
prompts:
  can_be_of: "{{ thing }} can be of color {{ blank }} ."
  has: "{{ thing }} has color {{ blank }} ."
  color_can_be: "The color of {{ thing }} can be {{ blank }} ."
  color_is: "The color of the {{ thing }} is {{ blank }} ."
  bare: "{{ blank }} {{ thing }} ."
  this_is: "This is a {{ blank }} {{ thing }} ."
  is_of: "{{ thing }} is of color {{ blank }} ."
metrics:
  spearman:
    use: distribution_spearman
    description: Spearman's correlation over an object's classes
  accuracy: {}
  best_prompt_spearman:
    use: distribution_spearman
    best_prompt: true
    published:
      Zhang et al.: {bert-base-cased: 0.475, roberta-base: 0.448, OSCAR: 0.5, VisualBERT: 0.524}
  best_prompt_accuracy:
    best_prompt: true
    published:
      Zhang et al.: {bert-base-cased: 0.418, roberta-base: 0.416, OSCAR: 0.598}
