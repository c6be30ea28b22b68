include: ../_similarity.yaml
name: relpron
title: RELPRON
version: 2
description: Which relative clauses describe a term? 73 terms, each ranking 569 clauses.
intro:
  question: Which relative clauses describe a term?
  example: |-
    kiln:
    oven that hardens pottery
    boat that carries cars
  answer: the first
source: a third-party copy at https://github.com/aaronlolo326/TCSfromDMRS
licence: none stated
citation: "Rimell, Maillard, Polajnar & Clark (2016). RELPRON: A Relative Clause Evaluation Data Set for Compositional Distributional Semantics. Computational Linguistics 42(4)."
data:
  - path: relpron/relpron.test
    url: https://raw.githubusercontent.com/aaronlolo326/TCSfromDMRS/3a63b75c9ca4a06811e34b0234b33d3189aa0641/eval_data_sets/RELPRON/relpron.test
    sha256: 3a336fb039593371fa7ead73ebdc3e42614f39b6dfa7aa162a0ad0ede6a0aed8
kind: ranking
prompts_per_item: all  # Every carrier embeds all the clauses, however few terms it meets.
loader: relpron
cluster: head
tags: []
metrics:
  map:
    description: mean average precision
    use: mean_value
    options: {scale: share}
