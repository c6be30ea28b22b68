include: ../_similarity.yaml
name: simlex
title: SimLex
version: 2
description: How similar, and not merely related, are two words? 999 pairs.
intro:
  question: How similar, and not merely related, are two words?
  example: |-
    ladle, scoop
    ladle, broth
  answer: the first pair is closer
source: a third-party copy at https://github.com/mrmechko/simcross
licence: none stated
citation: "Hill, Reichart & Korhonen (2015). SimLex-999: Evaluating Semantic Models With (Genuine) Similarity Estimation. Computational Linguistics 41(4)."
data:
  - path: simlex999/SimLex-999.txt
    url: https://raw.githubusercontent.com/mrmechko/simcross/ffc5c7598185be00260d81fd71274db32e6bceda/SimLex-999/SimLex-999.txt
    sha256: ca00ff8515a36cde32d13c2b83def23f5a167b67db93ebfcfb7dae039ba22c0b
fields:
  rating: "{{ SimLex999 }}"
  word_class: "{{ {'A': 'adjective', 'N': 'noun', 'V': 'verb'}[POS] }}"
slices: word_class
phrases: ["{{ word1 }}", "{{ word2 }}"]
