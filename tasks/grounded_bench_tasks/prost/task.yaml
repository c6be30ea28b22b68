name: prost
title: PROST
kind: cloze
version: 1
groups: [text, all]
domain: physics
description: Four-way questions on ten physical concepts, such as mass, rolling and breaking.
intro:
  question: How do everyday objects behave when they are dropped, rolled or stacked?
  example: A sponge, a teacup, a sock and a cork fall onto a stone floor. The ___ is likeliest to break.
  answer: teacup
source: https://github.com/nala-cub/prost
licence: Apache-2.0
citation: >-
  Aroca-Ouellette, Paik, Roncone & Kann (2021). PROST: Physical Reasoning about Objects through Space and Time.
  Findings of ACL. arXiv:2106.03634.
loader: prost
data:
  - path: prost/lexicons.yml
    url: https://raw.githubusercontent.com/nala-cub/prost/32af8d87be2c5a9bb9b02e82582eb0d5a955bf18/data/prost/globals/lexicons.yml
    sha256: df508518b28a9a639565f442e9d234b997f277f2c57938363b3de7cc1369d054
  - path: prost/directions.yml
    url: https://raw.githubusercontent.com/nala-cub/prost/32af8d87be2c5a9bb9b02e82582eb0d5a955bf18/data/prost/directions.yml
    sha256: 8b458c45a2306ea626c569cb04d4dd36309c76e7c33ed49fec117ca19e3822ed
  - path: prost/mass.yml
    url: https://raw.githubusercontent.com/nala-cub/prost/32af8d87be2c5a9bb9b02e82582eb0d5a955bf18/data/prost/mass.yml
    sha256: e8625f6fbe5ce32bcf2062ecbb1597283308cb6ef1c1ed0b6e7258b9c1c6f1dd
  - path: prost/height.yml
    url: https://raw.githubusercontent.com/nala-cub/prost/32af8d87be2c5a9bb9b02e82582eb0d5a955bf18/data/prost/height.yml
    sha256: 202b30e57ed21a140b8682e697b8400a3d037722260e1842030274696ba6df8c
  - path: prost/circumference.yml
    url: https://raw.githubusercontent.com/nala-cub/prost/32af8d87be2c5a9bb9b02e82582eb0d5a955bf18/data/prost/circumference.yml
    sha256: baef732b3aadb58770013e76ba0211f8fec39a42b5e31404806fcd381e1c947e
  - path: prost/stacking.yml
    url: https://raw.githubusercontent.com/nala-cub/prost/32af8d87be2c5a9bb9b02e82582eb0d5a955bf18/data/prost/stacking.yml
    sha256: 8fd4439f5238bcf4864b06a54ebd7e45fd390d3fcf7234b5ea310751a7f0b4a4
  - path: prost/rolling.yml
    url: https://raw.githubusercontent.com/nala-cub/prost/32af8d87be2c5a9bb9b02e82582eb0d5a955bf18/data/prost/rolling.yml
    sha256: 003c37f5771af988c5e4b5c85627d4fd612044524c3f1f41bd914f6355cf198e
  - path: prost/grasping.yml
    url: https://raw.githubusercontent.com/nala-cub/prost/32af8d87be2c5a9bb9b02e82582eb0d5a955bf18/data/prost/grasping.yml
    sha256: 524d60e7cc395e912e10943822ba4bb4bc5bcc5c73bc947e36d6df4900f5f29e
  - path: prost/breaking.yml
    url: https://raw.githubusercontent.com/nala-cub/prost/32af8d87be2c5a9bb9b02e82582eb0d5a955bf18/data/prost/breaking.yml
    sha256: 2b46107a0dc74cca2f7aa6fab3ef97a31fb761e7500836bbc5354e0921e0ea11
  - path: prost/sliding.yml
    url: https://raw.githubusercontent.com/nala-cub/prost/32af8d87be2c5a9bb9b02e82582eb0d5a955bf18/data/prost/sliding.yml
    sha256: 9dff71028a0db58e895c2a190b01c3012b0f16397f6632c2b8942acab4a5c8ee
  - path: prost/bouncing.yml
    url: https://raw.githubusercontent.com/nala-cub/prost/32af8d87be2c5a9bb9b02e82582eb0d5a955bf18/data/prost/bouncing.yml
    sha256: 85ef0256362cdbb9321b1a43ec8df28f2994d05e4808e357132741c9983f74d7
parameters: {per_entry: 4}
cluster: entry
classes: concept
slices: [concept, position, superlative]
choices: "{{ options }}"
gold: "{{ answer }}"
prompts_per_item: all
published_prompts: [lm_eval]
# All but the first are model-written. Each has its blank last, so that a causal model reads the whole question.
prompts:
  lm_eval: "{{ context }}\nQuestion: {{ ex_question }}\nAnswer: {{ blank }}."
  statement: "{{ context }} {{ reordered | capitalize }} {{ blank }}."
  clearly: "{{ context }} Anyone can tell that {{ reordered }} {{ blank }}."
  physics: "{{ context }} By the laws of physics, {{ reordered }} {{ blank }}."
  asked: "{{ context }} {{ ex_question }} {{ lead }} {{ blank }}."
  answer_is: "{{ context }} {{ ex_question }} The answer is {{ blank }}."
  dialogue: "{{ context }}\nTeacher: {{ ex_question }}\nStudent: {{ lead }} {{ blank }}."
metrics:
  macro_accuracy:
    description: accuracy averaged over entries, and then over the ten concepts
    use: prost_macro_accuracy
  item_accuracy:
    description: the share of questions right with lm-eval's prompt, which is how lm-eval averages
    where: {prompt: lm_eval}
