include: ../_comparisons.yaml
name: size_height
title: Size and height
version: 1
groups: [text, all]
domain: space
description: Which of two everyday objects is larger, or taller? 500 published pairs, each in both orders.
intro:
  question: Which of two everyday objects is larger, or taller?
  example: |-
    Compared with a thimble, a wardrobe is ___.
    larger / smaller
  answer: larger
source: https://github.com/xxxiaol/spatial-commonsense
licence: none stated
citation: >-
  Liu, Yin, Feng & Zhao (2022). Things not Written in Text: Exploring Spatial Commonsense from Visual Signals. ACL.
loader: size_height
data:
  - path: spatial_commonsense/size/data.json
    url: https://raw.githubusercontent.com/xxxiaol/spatial-commonsense/5e4d506233bcc842c17e046e91e90f7f33ee2530/data/size/data.json
    sha256: fba265f731ae7fbd2c0a35d79078dc6f0bd8193996a28d010810b0d0781bc9eb
  - path: spatial_commonsense/height/data.json
    url: https://raw.githubusercontent.com/xxxiaol/spatial-commonsense/5e4d506233bcc842c17e046e91e90f7f33ee2530/data/height/data.json
    sha256: 0ebcffb663ffdbbbfa796aabc43f8543186e1138455efdbfb5f4c6be62d55b9e
