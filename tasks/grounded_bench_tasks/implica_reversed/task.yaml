include: ../implica/task.yaml
name: implica_reversed
title: ImpliCA reversed
version: 2
groups: [all]
description: The ImpliCA pairs in both orders, as a control for direction.
intro:
  question: Does the answer change when cause and effect swap places?
  example: |-
    A: Soup splashed onto the ceiling.
    B: The lid of the blender came off.
    Does A cause B? Does A come before B?
  answer: No, and No
conditions:
  swapped:
    sentence_a: "{{ sentence_b }}"
    sentence_b: "{{ sentence_a }}"
    relation: unrelated  # Gives the gold answers No and No. The item keeps its class.
metrics:
  all_four_right:
    description: the share of pairs with both questions right in both orders, averaged over the three classes
    where: {condition: [default, swapped]}
    options: {balance: relation}
  yes_rate:
    description: how often related pairs get Yes in their true order; the gold rate is 3/4
    use: answer_rate
    where: {relation: [causal, temporal]}
    options: {answer: "Yes"}
  swapped_yes_rate:
    description: how often related pairs get Yes when swapped; the gold rate is 0
    use: answer_rate
    where: {condition: swapped, relation: [causal, temporal]}
    options: {answer: "Yes"}
