include: ../_vicomte.yaml
name: vicomte_material
title: ViComTe material
domain: attributes
description: What 284 kinds of object are made of in photographs.
intro:
  question: What is a kind of object made of?
  example: A thimble is made of ___.
  answer: mostly metal, sometimes ceramic
data:
  - path: vicomte/material/test.jsonl
    url: https://raw.githubusercontent.com/ChenyuHeidiZhang/VL-commonsense/f111efc4256d21e758364a8d9854490a68603a87/mine-data/db/material/test.jsonl
    sha256: eaa0443ca9ff4da016746c65578f41a2d1a51b210c9801779053781401656520
  - path: vicomte/material/dist.jsonl
    url: https://raw.githubusercontent.com/ChenyuHeidiZhang/VL-commonsense/f111efc4256d21e758364a8d9854490a68603a87/mine-data/distributions/material-dist.jsonl
    sha256: e41f62bf4da7af79755ebbeb935f8d507305f994a9173f519d0f5b0a22e0e366
choices:
  [bronze, ceramic, cloth, concrete, cotton, denim, glass, gold, iron, jade, leather, metal, paper, plastic, rubber,
   stone, tin, wood]
synonyms: {bronze: copper}
prompts_per_item: 4
published_prompts: [is_made_of, can_be_made_of, is_made_from, can_be_made_from]
prompts:
  is_made_of: "{{ thing }} is made of {{ blank }} ."
  can_be_made_of: "{{ thing }} can be made of {{ blank }} ."
  is_made_from: "{{ thing }} is made from {{ blank }} ."
  can_be_made_from: "{{ thing }} can be made from {{ blank }} ."
  # The bank. The object stands late, so that a causal model computes most of a prompt once.
  usual: "The usual material for the {{ thing }} is {{ blank }}."
  record: "Typical material of the {{ thing }}: {{ blank }}"
  as_usual: "As usual, the {{ thing }} was made of {{ blank }}."
  factory: "The factory makes the {{ thing }} out of {{ blank }}."
  question: "What is it made of? The {{ thing }} is {{ blank }}."
  consists: "For the most part, the {{ thing }} consists of {{ blank }}."
  touch: "One touch told me that the {{ thing }} was made of {{ blank }}."
  catalogue: "Item: {{ thing }}. Material: {{ blank }}."
  common: "The most common material in the {{ thing }} is {{ blank }}."
  guess: "Guess the material! The {{ thing }} is probably {{ blank }}."
  chat: "what material? i think the {{ thing }} is just {{ blank }}"
  lesson: "Today we learn about materials. The {{ thing }} is {{ blank }}."
  crafted: "They had fashioned the {{ thing }} from {{ blank }}."
  sorted: "Sorted by material, the {{ thing }} goes under {{ blank }}."
  expect: "The material you would expect of the {{ thing }} is {{ blank }}."
  normally: "Materials vary, but the {{ thing }} is normally {{ blank }}."
  photo: "In the photo, the {{ thing }} seems to be made of {{ blank }}."
  quiz: "Q: Which material? A: The {{ thing }} is made from {{ blank }}."
  need: "The main material needed to make the {{ thing }} is {{ blank }}."
  label: "According to the label, the {{ thing }} is 100% {{ blank }}."
  remember: "I remember the {{ thing }} being made of {{ blank }}."
  teacher: '"Name the material," she said. "The {{ thing }} is {{ blank }}."'
  composed: "On inspection, the {{ thing }} was composed of {{ blank }}."
  traditional: "Traditionally, people make the {{ thing }} of {{ blank }}."
