include: ../vicomte_material/task.yaml
name: vicomte_material_original
title: ViComTe material (original)
groups: [vicomte_original, all]
description: ViComTe's material set as its authors scored it, for masked models.
intro:
  question: What is a kind of object made of, as ViComTe's authors scored it?
  example: A thimble is made of ___.
  answer: mostly metal, sometimes ceramic
synonyms:
  bronze: [copper]
  stone: [cobblestone, slate]
  tin: [pewter]
  wood: [wooden]
prompts_per_item: all
published_prompts: []
first_token: true
prompts:
  is_made_of: "{{ thing }} is made of {{ blank }} ."
  can_be_made_of: "{{ thing }} can be made of {{ blank }} ."
  is_made_from: "{{ thing }} is made from {{ blank }} ."
  can_be_made_from: "{{ thing }} can be made from {{ blank }} ."
  bare: "{{ blank }} {{ thing }} ."
  this_is: "This is a {{ blank }} {{ thing }} ."
  used_to_make: "{{ blank }} is used to make {{ thing }} ."
metrics:
  spearman:
    use: distribution_spearman
    description: Spearman's correlation over an object's classes
  accuracy: {}
  best_prompt_spearman:
    use: distribution_spearman
    best_prompt: true
    published:
      Zhang et al.: {bert-base-cased: 0.419, roberta-base: 0.33, OSCAR: 0.465}
  best_prompt_accuracy:
    best_prompt: true
    published:
      Zhang et al.: {bert-base-cased: 0.553, roberta-base: 0.391, OSCAR: 0.746}
