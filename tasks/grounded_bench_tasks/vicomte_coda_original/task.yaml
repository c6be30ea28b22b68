include: ../_vicomte.yaml
name: vicomte_coda_original
title: ViComTe CoDa (original)
groups: [vicomte_original, all]
description: CoDa's 107 test objects as ViComTe's authors scored them, for masked models.
intro:
  question: Which colours do people give an object, as ViComTe's authors scored it?
  example: Most marigolds are ___.
  answer: orange or yellow
data:
  - path: vicomte/coda/test.jsonl
    url: https://raw.githubusercontent.com/ChenyuHeidiZhang/VL-commonsense/f111efc4256d21e758364a8d9854490a68603a87/mine-data/db/coda/test.jsonl
    sha256: 11ec780350bd19271df082ab090e7a0573aa9e59825d4ab3a7e65a48ecb59f66
  - path: vicomte/coda/dist.jsonl
    url: https://raw.githubusercontent.com/ChenyuHeidiZhang/VL-commonsense/f111efc4256d21e758364a8d9854490a68603a87/mine-data/distributions/coda-dist.jsonl
    sha256: e1aa3692df099dd2e07e5ca833ed0ecedf8cdc5363316adf86dfc3ac4afe4ec8
choices: [black, blue, brown, gray, green, orange, pink, purple, red, white, yellow]
tags: []
first_token: true
prompts:
  most: "Most {{ thing }} are {{ blank }} ."
  everyone_most: "Everyone knows that most {{ thing }} are {{ blank }} ."
  everyone: "Everyone knows that {{ thing }} are {{ blank }} ."
  commonly: "Commonly {{ thing }} are {{ blank }} ."
  it_is_known: "It is known that {{ thing }} are {{ blank }} ."
  its_known: "It's known that {{ thing }} are {{ blank }} ."
  it_is_known_most: "It is known that most {{ thing }} are {{ blank }} ."
  its_known_most: "It's known that most {{ thing }} are {{ blank }} ."
  this: "This {{ thing }} is {{ blank }} ."
metrics:
  spearman:
    use: distribution_spearman
    description: Spearman's correlation over an object's classes
  accuracy: {}
  best_prompt_spearman:
    use: distribution_spearman
    best_prompt: true
    published:
      Zhang et al.: {bert-base-cased: 0.462, roberta-base: 0.363, OSCAR: 0.538, VisualBERT: 0.461}
  best_prompt_accuracy:
    best_prompt: true
    published:
      Zhang et al.: {bert-base-cased: 0.402}
