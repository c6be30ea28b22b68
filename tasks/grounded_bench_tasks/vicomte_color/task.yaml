include: ../_vicomte.yaml
name: vicomte_color
title: ViComTe colour
domain: colours
description: The colours that 574 kinds of object have in photographs.
intro:
  question: Which colours does a kind of object have in photographs?
  example: A marigold is ___.
  answer: mostly orange or yellow
data:
  - path: vicomte/color/test.jsonl
    url: https://raw.githubusercontent.com/ChenyuHeidiZhang/VL-commonsense/f111efc4256d21e758364a8d9854490a68603a87/mine-data/db/color/test.jsonl
    sha256: 7c53c9046ad116d5f5af46f4dad730adfeaa2e606f4b1b38c9e8fee78c7cf650
  - path: vicomte/color/dist.jsonl
    url: https://raw.githubusercontent.com/ChenyuHeidiZhang/VL-commonsense/f111efc4256d21e758364a8d9854490a68603a87/mine-data/distributions/color-dist.jsonl
    sha256: f0d461f932ba336fcba0318f04bdf7cffb65d59c43c5a367db9ee33fd390dd50
choices: [black, blue, brown, gray, green, orange, pink, purple, red, silver, white, yellow]
synonyms: {gray: grey}
slices: group
prompts_per_item: 3
published_prompts: [can_be_of, has, color_can_be, color_is, is_of]
prompts:
  can_be_of: "{{ thing }} can be of color {{ blank }} ."
  has: "{{ thing }} has color {{ blank }} ."
  color_can_be: "The color of {{ thing }} can be {{ blank }} ."
  color_is: "The color of the {{ thing }} is {{ blank }} ."
  is_of: "{{ thing }} is of color {{ blank }} ."
  # The bank. The object stands late, so that a causal model computes most of a prompt once.
  usually: "In color, the {{ thing }} is usually {{ blank }}."
  photo: "In most color photos, the {{ thing }} is {{ blank }}."
  asked: "Asked for its color, I said the {{ thing }} was {{ blank }}."
  record: "Typical color of the {{ thing }}: {{ blank }}"
  guess: "Guess the color! The {{ thing }} is probably {{ blank }}."
  witness: "The witness recalled its color: the {{ thing }} was {{ blank }}."
  crayon: "She picked a crayon and colored the {{ thing }} {{ blank }}."
  painter: "To get the color right, he painted the {{ thing }} {{ blank }}."
  common: "The most common color for the {{ thing }} is {{ blank }}."
  british: "As for colour, the {{ thing }} tends to be {{ blank }}."
  quiz: "Q: Which color? A: The {{ thing }} is {{ blank }}."
  caption: "Caption, with colors: the {{ thing }} here is {{ blank }}."
  expect: "The color you would expect of the {{ thing }} is {{ blank }}."
  daylight: "Daylight showed its color, and the {{ thing }} was {{ blank }}."
  chat: "what color? pretty sure the {{ thing }} is {{ blank }}"
  teacher: '"Name the color," she said. "The {{ thing }} is {{ blank }}."'
  ordinary: "It had the ordinary color, so the {{ thing }} was {{ blank }}."
  shade: "I know that shade. The {{ thing }} is mostly {{ blank }}."
  survey: "People say that the color of the {{ thing }} is {{ blank }}."
  listing: "Color details: the {{ thing }} comes in {{ blank }}."
  remember: "I remember the colour of the {{ thing }} being {{ blank }}."
  hue: "The predominant hue of the {{ thing }} is {{ blank }}."
  child: "My son knows his colors. He says the {{ thing }} is {{ blank }}."
  restored: "With its color restored, the {{ thing }} looked {{ blank }}."
  default: "By default, the color of the {{ thing }} is set to {{ blank }}."
  lesson: "Today we learn colours. The {{ thing }} is {{ blank }}."
  bet: "My bet on the color is that the {{ thing }} is {{ blank }}."
  describe: "Describe it by color: the {{ thing }} appears {{ blank }}."
  normally: "Colors vary, but the {{ thing }} is normally {{ blank }}."
  picture: "Picture the color. You see the {{ thing }} as {{ blank }}."
  note: "Note to the colorist: make the {{ thing }} {{ blank }}."
  surprise: "Its color was no surprise, for the {{ thing }} was {{ blank }}."
