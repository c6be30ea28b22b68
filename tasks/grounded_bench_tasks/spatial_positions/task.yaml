name: spatial_positions
title: Spatial positions
kind: cloze
version: 1
groups: [text, all]
domain: space
description: Is a person inside, on, under or beside the thing that they act on? 224 published sentences.
intro:
  question: Where is a person who acts on a thing?
  example: |-
    A woman paints a gatepost. The woman is ___ the gatepost.
    inside / on / under / beside
  answer: beside
source: https://github.com/xxxiaol/spatial-commonsense
licence: none stated
citation: >-
  Liu, Yin, Feng & Zhao (2022). Things not Written in Text: Exploring Spatial Commonsense from Visual Signals. ACL.
loader: spatial_positions
data:
  - path: spatial_commonsense/posrel/data.json
    url: https://raw.githubusercontent.com/xxxiaol/spatial-commonsense/5e4d506233bcc842c17e046e91e90f7f33ee2530/data/posrel/data.json
    sha256: b15240e80e5f15664e0114ff6441ba493d3e5a006f21d09060e483aae1b5b6e1
cluster: verbs
classes: beside_or
keep_together: pair
slices: [beside_or, tense]
tags: pair
choices: [inside, "on", under, beside]
gold: "{{ position }}"
# Model-written. None has a verb of posture, which would give the position away.
prompts:
  plain: "{{ sentence }} The {{ person }} is {{ blank }} the {{ thing }}."
  where: "{{ sentence }} Where is the {{ person }}? Right {{ blank }} the {{ thing }}."
  relative: "{{ sentence }} Relative to the {{ thing }}, the {{ person }} is {{ blank }} it."
  must: "{{ sentence }} To do that, one has to be {{ blank }} the {{ thing }}."
  photo: "{{ sentence }} A photo of this shows the {{ person }} {{ blank }} the {{ thing }}."
  find: "{{ sentence }} Look for the {{ thing }}, and you will find the {{ person }} {{ blank }} it."
  located: "{{ sentence }} All the while, this person is located {{ blank }} the {{ thing }}."
  caption: "{{ sentence }} In other words: a {{ thing }} with a {{ person }} {{ blank }} it."
metrics:
  contrast:
    description: the share of pairs in which changing the verb moves the odds of the two positions the right way
    use: pair_contrast
    options: {same: pair}
  accuracy:
    description: the share of sentences whose position is the likeliest of the four
  balanced_accuracy:
    description: accuracy averaged over the four positions
    options: {balance: gold}
