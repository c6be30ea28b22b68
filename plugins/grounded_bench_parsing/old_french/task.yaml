name: old_french
title: Old French parsing
kind: dependency_parsing
version: 1
groups: [linguistic, all]
description: A parser is trained on an encoder's states. How much of the syntax of Old French does it find?
intro:
  question: How much of the syntax of Old French can a parser read from an encoder's states?
  example: |-
    Le pain manja li clers.
    [“The clerk ate the bread.”]
  answer: “clers” is the subject of “manja”, and “pain” its object
source: https://github.com/UniversalDependencies/UD_Old_French-PROFITEROLE
licence: CC BY-SA 4.0
citation: >-
  Grobol, Regnault, Ortiz Suarez, Sagot, Romary & Crabbé (2022). BERTrade: Using Contextual Embeddings to
  Parse Old French. LREC. The treebank is the SRCMF (Prévost & Stein) in Universal Dependencies 2.7.
data:
  - path: old_french/fro_srcmf-ud-dev.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Old_French-PROFITEROLE/e9ef273aef32fe5506e569c2c6cca9f0fa990a8e/fro_srcmf-ud-dev.conllu
    sha256: 4607508488fd80c2f2131eca1d1b63d427e332e9c436dd91c5aef37bd276c119
  - path: old_french/fro_srcmf-ud-test.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Old_French-PROFITEROLE/e9ef273aef32fe5506e569c2c6cca9f0fa990a8e/fro_srcmf-ud-test.conllu
    sha256: 64b3c7c9e9aca318b3833e1a0c3699b2f37f81282a0572f4c17f6a49336d44a0
