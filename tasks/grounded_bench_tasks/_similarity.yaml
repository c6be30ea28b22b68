# Carrier sentences that suit a word of any class, and a phrase too.
kind: similarity
groups: [linguistic, all]
tags: rating
prompts:
  bare: "{{ phrase }}"
  meaning: "The meaning of {{ phrase }} is well known."
  quoted: 'She wrote "{{ phrase }}" on the board.'
  topic: "Topic: {{ phrase }}"
  thinking: "Think for a moment about this: {{ phrase }}."
metrics:
  spearman:
    description: Spearman's correlation of the model's similarities with people's ratings
    use: spearman
    options: {ratings: rating}
