include: ../_agreement.yaml
name: number_probe
title: Number probe
kind: probe
version: 1
description: Where a causal model's hidden states carry the number of a distant noun, in English and French.
intro:
  question: Where in a sentence do a model's hidden states carry the number of a distant noun?
  example: |-
    The lanterns that the showman lights …
    [from the state at “showman”: is the subject singular or plural?]
  answer: plural
parameters: {language: both, items: 240, layer: 50%, layers: 0% 25% 50% 75% 100%, c: 0.05}
positions:
  opening: "{{ opening }}"
  determiner: "{{ determiner }}"
  noun: "{{ noun }}"
  preposition: "{{ preposition }}"
  second_noun: "{{ second_noun }}"
  relative: "{{ relative }}"
  clause_subject: "{{ clause_subject }}"
  clause_verb: "{{ clause_verb }}"
  target: "{{ target }}"
  next: "{{ next }}"
  ending: "{{ ending }}"
regions:
  context: [noun, preposition, second_noun, relative, clause_subject, clause_verb]
  prefix: [opening]
  suffix: [next, ending]
label: "{{ number }}"
separately: construction
slices: [language, construction, attractor]
seeds: [0, 1, 2, 3]
