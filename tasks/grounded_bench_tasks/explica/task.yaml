name: explica
title: ExpliCa
kind: sentence_choice
version: 2
description: Which connective joins two events best? The lowest perplexity against people's preference.
intro:
  question: Which connective joins two events best?
  example: |-
    The lid of the blender came off, ___ soup splashed onto the ceiling.
    so / because / then / after
  answer: so
groups: [linguistic, text, all]
domain: causes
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
prompts_per_item: 8
published_prompts: [bare]
prompts:
  bare: "{{ sentence }}"
  story: "Here is what happened. {{ sentence }}"
  quoted: 'Someone said, "{{ sentence }}"'
  true_that: "It is true that {{ sentence | clause }}."
  example: "Example: {{ sentence }}"
  diary: "Dear diary, I have some news. {{ sentence }}"
  report: "The report reads as follows: {{ sentence }}"
  gossip: "Guess what! {{ sentence }}"
  numbered: "12. {{ sentence }}"
  heard: "I heard something the other day. {{ sentence }}"
  novel: "From a novel:\n{{ sentence }}"
  witness: 'The witness told the court, "{{ sentence }}"'
  she_wrote: '"{{ sentence }}" That is what she wrote.'
  aloud: "Please read this aloud. {{ sentence }}"
  record: "Just for the record: {{ sentence }}"
  chat: "hey, listen to this: {{ sentence }}"
  script: "NARRATOR: {{ sentence }}"
  translation: "In English, the line means: {{ sentence }}"
  rumour: "There is a rumour going around. {{ sentence }}"
  note: 'A note on the desk says: "{{ sentence }}"'
  news: "Local news - {{ sentence }}"
  honest: "I am not making this up. {{ sentence }}"
  dialogue: "A: Anything to tell me?\nB: {{ sentence }}"
  imagine: "Imagine the scene. {{ sentence }}"
  neighbour: "These are my neighbour's own words. {{ sentence }}"
  summary: "Summary\n{{ sentence }}"
  aside: "(A small aside. {{ sentence }})"
  letter: "Dear Sir or Madam, I wish to state the following. {{ sentence }}"
  all_i_know: "{{ sentence }} That is all I know."
  grandfather: "My grandfather likes to tell this one. {{ sentence }}"
  dictation: "Copy the sentence into your notebook: {{ sentence }}"
  post: "Posted by guest42: {{ sentence }}"
  know: "Did you know? {{ sentence }}"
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
