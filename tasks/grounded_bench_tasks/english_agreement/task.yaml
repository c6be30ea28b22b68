name: english_agreement
title: English agreement
kind: cloze
version: 1
description: Long-distance number agreement in English, in natural, nonsense and templated sentences.
intro:
  question: Does a verb agree with its subject when other words come between them?
  example: |-
    The lanterns that the showman lights ___
    flickers / flicker
  answer: flicker
groups: [linguistic, all]
source: https://github.com/facebookresearch/colorlessgreenRNNs
licence: CC BY-NC 4.0 for Gulordava et al.'s sentences; none stated for the others
citation: >-
  Gulordava, Bojanowski, Grave, Linzen & Baroni (2018). Colorless Green Recurrent Networks Dream Hierarchically.
  NAACL. The templates are from Lakretz et al. (2019) and Arora, Jurafsky & Potts (2024).
loader: english_agreement
parameters: {items: 160}
data:
  - path: english_agreement/nounpp.txt
    url: https://raw.githubusercontent.com/FAIRNS/Number_and_syntax_units_in_LSTM_LMs/3a6b54cd7b56256b50219fd1a5e31eddf2a4de00/Data/Stimuli/nounpp.txt
    sha256: 9a0e641d6c21cb6efa18dc8db6929bd15b125b2f9e6039ae2a30d4b7bb9b5fa9
  - path: english_agreement/syntaxgym.json
    url: https://raw.githubusercontent.com/aryamanarora/causalgym/0f3129ff3b6c5c8264892f30a25be25150ae9179/data/templates/syntaxgym.json
    sha256: 49d557b5970b7c6bad69d63d14399d19827751c993f1318c2633df2dd3e494a4
  - path: english_agreement/generated.tab
    url: https://raw.githubusercontent.com/facebookresearch/colorlessgreenRNNs/dbffbf0f2ef86c50bac204d7a2292862e1c6036f/data/agreement/English/generated.tab
    sha256: da6dd6390965f1292af8ffde649a8f18d39d67eec3c7d7a8dfc8559d35e8081b
dyad: [lemma, other_lemma]
classes: number
slices: [source, number, attractor]
tags: [goldberg]
choices: ["{{ form if number == 'singular' else wrong }}", "{{ wrong if number == 'singular' else form }}"]
gold: "{{ form }}"
prompts_per_item: 2
published_prompts: [goldberg]
prompts:
  goldberg: "{{ tokens_before | lower }} {{ blank }} {{ tokens_after | lower }}"
  bare: "{{ before }} {{ blank }}."
  trailing: "{{ before }} {{ blank }} ..."
  wrote: 'He wrote: "{{ before }} {{ blank }}"'
  said: "She said this. {{ before }} {{ blank }} ..."
  extract: "From the book: {{ before }} {{ blank }} [...]"
  correct: "Here is a correct sentence. {{ before }} {{ blank }}."
  example: "Example: {{ before }} {{ blank }}, and so on."
  begins: "The sentence begins as follows: {{ before }} {{ blank }} ..."
metrics:
  balanced_accuracy:
    description: how often the form with the right number is likelier, averaged over singular and plural
    options: {balance: number}
  published:
    description: balanced_accuracy on whole sentences in lower case, where a masked model also reads on past the verb
  goldberg:
    description: plain accuracy on Goldberg's 383 pairs, read as he read them
    where: {prompt: goldberg, goldberg: "yes"}
    published:
      Goldberg (2019), counted in his file of scores: {bert-base-uncased: 0.833}
