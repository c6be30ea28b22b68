include: ../_implica.yaml
name: implica
title: ImpliCA
version: 2
groups: [core, all]
description: Does one event cause another, and does it precede it? 600 published pairs.
intro:
  question: Asked outright, does one event cause another, or only come before it?
  example: |-
    A: The lid of the blender came off.
    B: Soup splashed onto the ceiling.
    Does A cause B? Does A come before B?
  answer: Yes, and Yes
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
slices: [relation, disputed, socially_challenging]
