include: ../_similarity.yaml
name: gs2011
title: GS2011
version: 2
description: Does a verb mean the same as another, given its subject and object?
intro:
  question: Which sense of a verb do its subject and object select?
  example: |-
    tailor press trousers
    tailor iron trousers
  answer: very similar
source: a third-party copy at https://github.com/aaronlolo326/TCSfromDMRS
licence: none stated
citation: "Grefenstette & Sadrzadeh (2011). Experimental Support for a Categorical Compositional Distributional Model of Meaning. EMNLP."
data:
  - path: gs2011/GS2011data.txt
    url: https://raw.githubusercontent.com/aaronlolo326/TCSfromDMRS/3a63b75c9ca4a06811e34b0234b33d3189aa0641/eval_data_sets/GS2011/GS2011data.txt
    sha256: e733f60f0a10d9bd6feabe76470445f8baf2aa2c07e804eac9ea26cf8537e961
prompts_per_item: 16  # So that each carrier ranks about 100 of the few items.
loader: gs2011
cluster: triple
phrases: ["{{ triple }}", "{{ other }}"]
