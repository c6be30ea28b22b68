name: explica
kind: sentence_choice
version: 1
description: Which connective joins two events best? The lowest perplexity against people's preference.
groups: [linguistic, all]
source: https://github.com/Unipisa/explica
licence: CC BY-NC-SA 4.0; the authors forbid training on it
citation: "Miliani et al. (2025). ExpliCa: Evaluating Explicit Causal Reasoning in Large Language Models. arXiv:2502.15487."
loader: explica
data:
  - path: implica/Qwen2.5-7B-Instruct.csv
    url: https://raw.githubusercontent.com/Unipisa/explica/c6ecfcada06ac126446096adb4618922938eae4e/data/res/perplexity/Qwen2.5-7B-Instruct.csv
    sha256: 3b0a4607a296871f8f5350f42679faf690b7df9b76bbba6637f6178c92fb35e7
  - path: implica/explica.csv
    url: https://raw.githubusercontent.com/Unipisa/explica/c6ecfcada06ac126446096adb4618922938eae4e/data/explica/explica.csv
    sha256: 28e6078164da1f315a52eebb6748701031cd016745e36296b691ef27eac23f63
cluster: pair
slices: connective
choices: [so, because, then, after]
sentences: ["{{ so }}", "{{ because }}", "{{ then }}", "{{ after }}"]
gold: "{{ connective }}"
prompts:
  bare: "{{ sentence }}"
  story: "Here is what happened. {{ sentence }}"
  quoted: 'Someone said, "{{ sentence }}"'
  true_that: "It is true that {{ sentence | clause }}."
metrics:
  accuracy:
    description: the share of ordered pairs whose least perplexing connective is the one people preferred
  bare:
    description: the joined sentence alone, as published
    where: {prompt: bare}
    published:
      from Miliani et al.'s perplexities: {Qwen2.5-7B-Instruct: 0.593}
  balanced_accuracy:
    description: accuracy averaged over the connectives
    options: {balance: gold}
