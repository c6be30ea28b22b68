include: ../_comparisons.yaml
name: vec
title: VEC
version: 1
groups: [text, all]
domain: physics
description: Which of two things is heavier, hotter or harder? 1,046 published pairs, each in both orders.
intro:
  question: Which of two things is heavier, hotter or harder?
  example: |-
    Compared with the thimble, the tugboat is ___.
    heavier / lighter
  answer: heavier
source: https://github.com/TobiasLee/VEC
licence: none stated
citation: "Li et al. (2023). Can Language Models Understand Physical Concepts? EMNLP."
loader: vec
data:
  - path: vec/mass.json
    url: https://raw.githubusercontent.com/TobiasLee/VEC/c465e434ca45ad752621924782369bfd4d9c4a45/data/mass.json
    sha256: 1a0e247ffdcdab62bb5377dc1c00049e041a019cdcd9d735e8fb2ebd26d98cbb
  - path: vec/temperature.json
    url: https://raw.githubusercontent.com/TobiasLee/VEC/c465e434ca45ad752621924782369bfd4d9c4a45/data/temperature.json
    sha256: 3ac6090766e4e2910628cf0d39b1adf2ca66cc6c078bb4ae36cfc048f214acd2
  - path: vec/hardness.json
    url: https://raw.githubusercontent.com/TobiasLee/VEC/c465e434ca45ad752621924782369bfd4d9c4a45/data/hardness.json
    sha256: 360c02ccc356540bd0910a811b5ea910c857d1b92994725f964bf4848e27a65c
