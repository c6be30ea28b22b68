name: implica_direct
title: ImpliCA direct
kind: connective_pmi
version: 1
groups: [text, all]
domain: causes
description: The ImpliCA pairs read from sentence probabilities, with connectives in place of questions.
intro:
  question: Do a model's probabilities tell a cause from a mere sequence?
  example: |-
    The lid of the blender came off. As a result, soup splashed onto the ceiling.
    The lid of the blender came off. After that, soup splashed onto the ceiling.
  answer: the first event makes the second likelier, most of all with “As a result”
source: https://github.com/Unipisa/explica
licence: CC BY-NC-SA 4.0; the authors forbid training on it
citation: "Miliani et al. (2025). ExpliCa: Evaluating Explicit Causal Reasoning in Large Language Models. arXiv:2502.15487."
loader: implica
data:
  - path: implica/Qwen2.5-7B-Instruct.csv
    url: https://raw.githubusercontent.com/Unipisa/explica/c6ecfcada06ac126446096adb4618922938eae4e/data/res/perplexity/Qwen2.5-7B-Instruct.csv
    sha256: 3b0a4607a296871f8f5350f42679faf690b7df9b76bbba6637f6178c92fb35e7
  - path: implica/explica.csv
    url: https://raw.githubusercontent.com/Unipisa/explica/c6ecfcada06ac126446096adb4618922938eae4e/data/explica/explica.csv
    sha256: 28e6078164da1f315a52eebb6748701031cd016745e36296b691ef27eac23f63
classes: relation
slices: [disputed, socially_challenging]

fields: {context: whole}
conditions:
  shared_words: {context: shared_words}

prompts_per_item: 2
# Model-written. The two connectives of a prompt match in register, and none is kept or dropped for its score.
prompts:
  after_that: {temporal: "After that,", causal: "As a result,"}
  then: {temporal: "Then", causal: "So"}
  afterwards: {temporal: "Afterwards,", causal: "Therefore,"}
  subsequently: {temporal: "Subsequently,", causal: "Consequently,"}
  later_on: {temporal: "Later on,", causal: "Because of this,"}
  next: {temporal: "Next,", causal: "Hence,"}
  some_time: {temporal: "Some time later,", causal: "For that reason,"}
  what_came: {temporal: "What came next was that", causal: "What this caused was that"}
  it_was: {temporal: "It was later that", causal: "That is why"}
  following: {temporal: "Following this,", causal: "Owing to this,"}
  and: {temporal: "And after a while", causal: "And on that account"}
  label: {temporal: "The next event:", causal: "The effect:"}

metrics:
  mean_of_parts:
    description: the mean of related, causal_vs_temporal and direction
    use: connective_parts
    options: {parts: [related, causal_vs_temporal, direction]}
    gain: gain over the control
  related:
    description: AUROC of how far A raises the probability of B, between related and unrelated pairs
    use: connective_parts
    options: {parts: [related]}
    gain: gain over the control
  causal_vs_temporal:
    description: AUROC of how much more A raises it under the causal connective, between causal and temporal pairs
    use: connective_parts
    options: {parts: [causal_vs_temporal]}
    gain: gain over the control
  direction:
    description: the share of related pairs in which A raises the probability of B more than B raises that of A
    use: connective_parts
    options: {parts: [direction]}
    gain: gain over the control
