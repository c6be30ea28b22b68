name: coherence
title: Coherence
kind: coherence
version: 1
description: Could a masked model's conditionals for two slots come from one joint distribution? Lower is better.
intro:
  question: Do a masked model's guesses for two blanks fit one distribution?
  example: |-
    The ___ wound the ___.
    first blank: watchmaker, weaver
    second blank: spring, yarn
  answer: the same odds, whichever blank is filled first
groups: [linguistic, all]
source: this project; model-written and model-labelled
licence: the same as grounded-bench
citation: The test follows Guy Emerson's work on the coherence of masked language models.
redistributable: true
loader: coherence
data: items.csv
cluster: frame
classes: fillers
slices: fillers
prompts:
  bare: "{{ sentence }}"
  true_that: "It is true that {{ sentence | clause }}."
  quoted: 'Someone said, "{{ sentence }}"'
  scene: "Picture an everyday scene. {{ sentence }}"
  ordinary: "{{ sentence }} There is nothing strange about that."
metrics:
  incoherence:
    description: the absolute log of the ratio around the cycle of four fillings, in nats; 0 is coherent
    use: mean_error
