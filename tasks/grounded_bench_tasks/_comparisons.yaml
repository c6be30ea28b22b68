# What the tasks that compare two objects share. The bank is model-written. Both objects come before the blank,
# so that a causal model sees them.
kind: cloze
dyad: [obj_a, obj_b]
classes: property
keep_together: pair
slices: property
tags: pair
choices: ["{{ more }}", "{{ less }}"]
gold: "{{ answer }}"
prompts_per_item: 2
prompts:
  compared: "Compared with {{ b }}, {{ a }} is {{ blank }}."
  next_to: "Next to {{ b }}, {{ a }} seems much {{ blank }}."
  relative: "Relative to {{ b }}, {{ a }} is usually {{ blank }}."
  former: "Of {{ a }} and {{ b }}, the former is {{ blank }}."
  latter: "Take {{ b }} and {{ a }}. The latter is {{ blank }}."
  differs: "{{ a | capitalize }} differs from {{ b }} in being {{ blank }}."
  unlike: "{{ a | capitalize }} is not like {{ b }}. It is far {{ blank }}."
  either: "Is {{ a }} {{ more }} or {{ less }} than {{ b }}? It is {{ blank }}."
  quiz: "Q: Is {{ a }} {{ less }} or {{ more }} than {{ b }}?\nA: It is {{ blank }}."
  how: "How does {{ a }} compare with {{ b }}? It is {{ blank }}."
  terms: "In {{ quality }}, {{ a }} does not match {{ b }}: it is {{ blank }}."
  measured: "Measured against {{ b }}, {{ a }} turns out to be {{ blank }}."
  expected: "I expected {{ b }} but got {{ a }}, which is a lot {{ blank }}."
  between: "Between {{ a }} and {{ b }}, {{ a }} is the {{ blank }} one."
  swap: "Replace {{ b }} with {{ a }} and you have something {{ blank }}."
  think: "Think of the {{ quality }} of {{ b }}. {{ a | capitalize }} is {{ blank }} than that."
metrics:
  contrast:
    description: the share of pairs in which swapping the two objects moves the odds of the two adjectives the right way
    use: pair_contrast
    options: {same: pair, balance: property}
  accuracy:
    description: the share of items in which the right adjective is the likelier one
    options: {balance: property}
  both_right:
    description: the share of pairs that are right in both orders
    use: pair_both_right
    options: {same: pair, balance: property}
  consistency:
    description: the share of pairs whose two orders get opposite answers, as they must
    use: consistency
    options: {same: pair}
