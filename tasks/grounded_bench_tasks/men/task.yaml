include: ../_similarity.yaml
name: men
title: MEN
version: 2
description: How related are two words? 3,000 pairs.
intro:
  question: How related are two words?
  example: |-
    anchor, dinghy
    anchor, pastry
  answer: the first pair is closer
source: a third-party copy at https://github.com/mrmechko/simcross
licence: CC BY 2.0
citation: "Bruni, Tran & Baroni (2014). Multimodal Distributional Semantics. JAIR 49."
data:
  - path: men/MEN_dataset_natural_form_full
    url: https://raw.githubusercontent.com/mrmechko/simcross/ffc5c7598185be00260d81fd71274db32e6bceda/MEN/MEN_dataset_natural_form_full
    sha256: 87a5b7229e6cf32426063da921e83031b9efeab3101d4413eaa3f44fcbce3a45
loader: men
phrases: ["{{ word1 }}", "{{ word2 }}"]
