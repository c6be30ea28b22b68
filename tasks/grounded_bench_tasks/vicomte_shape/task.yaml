include: ../_vicomte.yaml
name: vicomte_shape
title: ViComTe shape
domain: attributes
description: The shapes that 140 kinds of object have in photographs.
intro:
  question: What shape does a kind of object have?
  example: The shape of a tambourine is ___.
  answer: round
data:
  - path: vicomte/shape/test.jsonl
    url: https://raw.githubusercontent.com/ChenyuHeidiZhang/VL-commonsense/f111efc4256d21e758364a8d9854490a68603a87/mine-data/db/shape/test.jsonl
    sha256: eb682ec01dcc3e1da48168020bc2d4f816cade2558c72c131fee909d6feb571e
  - path: vicomte/shape/dist.jsonl
    url: https://raw.githubusercontent.com/ChenyuHeidiZhang/VL-commonsense/f111efc4256d21e758364a8d9854490a68603a87/mine-data/distributions/shape-dist.jsonl
    sha256: 9fe48b8329e70cac6a8444a9ceaf9eb082c1e02e57cf91144ed0c6a62a73d13c
choices: [cross, heart, octagon, oval, polygon, rectangle, rhombus, round, semicircle, square, star, triangle]
synonyms: {rhombus: diamond, round: circle}
prompts_per_item: 8
published_prompts: [can_be_of, has, is_of, shape_can_be, shape_is]
prompts:
  can_be_of: "{{ thing }} can be of shape {{ blank }} ."
  has: "{{ thing }} has shape {{ blank }} ."
  is_of: "{{ thing }} is of shape {{ blank }} ."
  shape_can_be: "The shape of {{ thing }} can be {{ blank }} ."
  shape_is: "The shape of the {{ thing }} is {{ blank }} ."
  # The bank. The object stands late, so that a causal model computes most of a prompt once.
  usual: "The usual shape of the {{ thing }} is {{ blank }}."
  record: "Typical shape of the {{ thing }}: {{ blank }}"
  question: "What shape is the {{ thing }}? It is {{ blank }}."
  outline: "Seen in outline, the {{ thing }} is {{ blank }}."
  word: "The best shape word for the {{ thing }} is {{ blank }}."
  sorted: "Sorted by shape, the {{ thing }} goes under {{ blank }}."
  guess: "Guess the shape! The {{ thing }} is {{ blank }}."
  common: "The most common shape for the {{ thing }} is {{ blank }}."
  geometry: "In geometric terms, the {{ thing }} is {{ blank }}."
  chat: "what shape? i think the {{ thing }} is {{ blank }}"
  lesson: "Today we learn shapes. The {{ thing }}: {{ blank }}."
  expect: "The shape you would expect of the {{ thing }} is {{ blank }}."
  form: "The basic form of the {{ thing }} is {{ blank }}."
  quiz: "Q: Shape of the {{ thing }}? A: Usually {{ blank }}."
  remember: "I remember the shape of the {{ thing }} being {{ blank }}."
  tool: "To draw the {{ thing }}, pick the shape {{ blank }}."
  normally: "Shapes vary, but the {{ thing }} is normally {{ blank }}."
  photo: "In most photos, the shape of the {{ thing }} is {{ blank }}."
  describe: "People describe the shape of the {{ thing }} as {{ blank }}."
  catalogue: "Item: {{ thing }}. Shape: {{ blank }}."
  silhouette: "The silhouette of the {{ thing }} is roughly {{ blank }}."
  teacher: '"Name the shape of the {{ thing }}." I said {{ blank }}.'
  standard: "As to shape, the standard {{ thing }} is {{ blank }}."
  match: "Match each thing to its shape: {{ thing }} - {{ blank }}"
