name: cogs
title: COGS
kind: generation
version: 2
description: Few-shot logical forms for sentences that put known words and structures together anew.
intro:
  question: What is a sentence's logical form, given a few examples?
  example: Odile whistled .
  answer: whistle . agent ( x _ 1 , Odile )
groups: [linguistic, all]
source: https://github.com/najoungkim/COGS
licence: MIT
citation: "Kim & Linzen (2020). COGS: A Compositional Generalization Challenge Based on Semantic Interpretation. EMNLP."
loader: cogs
data:
  - path: cogs/gen.tsv
    url: https://raw.githubusercontent.com/najoungkim/COGS/165a7b669eade971fa47bf568a2e51925360fed8/data/gen.tsv
    sha256: d013d9eee0bafc153f8decc85f42814ac97260f84964d980e1e2b84577b82361
  - path: cogs/train.tsv
    url: https://raw.githubusercontent.com/najoungkim/COGS/165a7b669eade971fa47bf568a2e51925360fed8/data/train.tsv
    sha256: 220b3804b562c0156ee986eff1bdd15c27e52142549362a64f57baf86e304c78
parameters: {per_case: 5}
classes: case
slices: [generalization, case]
gold: "{{ form }}"
prompts:
  labelled: |-
    Write the logical form of the last sentence, in the notation of the examples. Write nothing else.
    {% for each in examples %}
    Sentence: {{ each.sentence }}
    Logical form: {{ each.form }}
    {% endfor %}
    Sentence: {{ sentence }}
    Logical form:
  arrows: |-
    Complete the last line, and give only what is missing.
    {% for each in examples %}{{ each.sentence }} => {{ each.form }}
    {% endfor %}{{ sentence }} =>
  translation: |-
    Translate English into logic. In "x _ N", N is the place of the word, counted from 0. Reply with the formula alone.
    {% for each in examples %}English: {{ each.sentence }}
    Logic: {{ each.form }}
    {% endfor %}English: {{ sentence }}
    Logic:
  question: |-
    {% for each in examples %}"{{ each.sentence }}" means: {{ each.form }}
    {% endfor %}What does "{{ sentence }}" mean? Answer in the same notation, on one line.
metrics:
  exact_match:
    description: the share of logical forms that are exactly right, spacing aside
  conjunct_f1:
    description: the F1 of a reply's conjuncts against the logical form's, in any order
    use: f1
    options: {separators: [" AND ", " ; "]}
