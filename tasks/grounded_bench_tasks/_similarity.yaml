# A model-written bank of carriers that suit a word of any class, and a phrase too.
# A causal model sees only what precedes the phrase, so no two are the same up to it.
kind: similarity
groups: [linguistic, all]
tags: rating
prompts_per_item: 8
prompts:
  bare: "{{ phrase }}"
  meaning: "The meaning of {{ phrase }} is well known."
  quoted: 'She wrote "{{ phrase }}" on the board.'
  topic: "Topic: {{ phrase }}"
  thinking: "Think for a moment about this: {{ phrase }}."
  dictionary: "I looked up {{ phrase }} in the dictionary."
  search: "Search results for {{ phrase }}"
  translate: "How do you say {{ phrase }} in French?"
  clue: "The crossword clue was: {{ phrase }}."
  define: "Define the following. {{ phrase }}"
  heard: 'He heard someone whisper "{{ phrase }}" in the hall.'
  index: "See also: {{ phrase }}, page 42."
  chat: "hey, what does {{ phrase }} mean?"
  expression: "The expression {{ phrase }} occurs twice in the text."
  flashcard: "Vocabulary card 7\n{{ phrase }}"
  charades: "In charades, we had to act out {{ phrase }} without speaking."
  note: "The note said only this: {{ phrase }}."
  lesson: 'Today the children learned to read "{{ phrase }}" aloud.'
  keywords: "Keywords - {{ phrase }}"
  mind: "What comes to mind when I say {{ phrase }}?"
  legal: 'For the purposes of this agreement, "{{ phrase }}" has its ordinary sense.'
  typed: "Type {{ phrase }} into the box and press Enter."
  aside: "One entry on the list ({{ phrase }}) was underlined."
  dialogue: "A: What did you just say?\nB: I said {{ phrase }}."
  poem: "Write a short poem on the theme: {{ phrase }}."
  filed: "This post is filed under {{ phrase }}."
  sign: "They taught us the hand sign for {{ phrase }} last week."
  guess: "My best guess is... {{ phrase }}!"
  editor: 'The editor circled "{{ phrase }}" and moved on.'
  concept: "We now examine the idea conveyed by {{ phrase }} in everyday speech."
  repeat: "Repeat after me: {{ phrase }}."
  record: "language = English; text = {{ phrase }}"
metrics:
  spearman:
    description: Spearman's correlation of the model's similarities with people's ratings
    use: spearman
    options: {ratings: rating}
