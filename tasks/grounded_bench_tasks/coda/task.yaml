name: coda
title: CoDa
kind: cloze
groups: [text, all]
domain: colours
description: People's distributions over the colours of 521 objects.
intro:
  question: Which colours does an object come in, and how often, as people see it?
  example: Most marigolds are ___.
  answer: orange or yellow
source: https://github.com/nala-cub/coda
licence: Apache-2.0; the lists of its groups are from ViComTe's release, which states none
citation: >-
  Paik, Aroca-Ouellette, Roncone & Kann (2021). The World of an Octopus: How Reporting Bias Influences a Language
  Model's Perception of Color. EMNLP.
loader: coda
data:
  - path: coda/objects.jsonl
    url: https://raw.githubusercontent.com/nala-cub/coda/581608cfc4d9b485182c6f5f40dd2ab7540cec66/projects/coda/data/coda/objects.jsonl
    sha256: 0b36761456f6c84eebd539b2ef3643373790c6544235d81855554ed4778ca8fa
  - path: coda/annotations.jsonl
    url: https://raw.githubusercontent.com/nala-cub/coda/581608cfc4d9b485182c6f5f40dd2ab7540cec66/projects/coda/data/coda/annotations.jsonl
    sha256: 3cf9c4e85264712a907cf3a2947bf34a0016483b980e11c8cef5eec3a1aa5bd0
  - path: vicomte/coda/single/train.jsonl
    url: https://raw.githubusercontent.com/ChenyuHeidiZhang/VL-commonsense/f111efc4256d21e758364a8d9854490a68603a87/mine-data/db/coda/single/train.jsonl
    sha256: 35c9b16891fd4ee4e9c973229f73d7fe941adb06397270a36d02584997491650
  - path: vicomte/coda/single/dev.jsonl
    url: https://raw.githubusercontent.com/ChenyuHeidiZhang/VL-commonsense/f111efc4256d21e758364a8d9854490a68603a87/mine-data/db/coda/single/dev.jsonl
    sha256: 305c66cfe8b3bff8916c85a1c99aedb7b4fefc4d5dad115955dbe3f8e64c0e8d
  - path: vicomte/coda/single/test.jsonl
    url: https://raw.githubusercontent.com/ChenyuHeidiZhang/VL-commonsense/f111efc4256d21e758364a8d9854490a68603a87/mine-data/db/coda/single/test.jsonl
    sha256: 512e57aa6927597846781531d85f769f0c2b1d175fdf4ae25af6bf2d814d9ce1
  - path: vicomte/coda/multi/train.jsonl
    url: https://raw.githubusercontent.com/ChenyuHeidiZhang/VL-commonsense/f111efc4256d21e758364a8d9854490a68603a87/mine-data/db/coda/multi/train.jsonl
    sha256: b5a7876c7f48aecba25662c31bd86913918acbbd9ff734d16cd2a9964a39ced8
  - path: vicomte/coda/multi/dev.jsonl
    url: https://raw.githubusercontent.com/ChenyuHeidiZhang/VL-commonsense/f111efc4256d21e758364a8d9854490a68603a87/mine-data/db/coda/multi/dev.jsonl
    sha256: fddf66eaf526b7ab6d0ce5d5323ed4d9a99d472f2edd523d4a6e65d9b6e10759
  - path: vicomte/coda/multi/test.jsonl
    url: https://raw.githubusercontent.com/ChenyuHeidiZhang/VL-commonsense/f111efc4256d21e758364a8d9854490a68603a87/mine-data/db/coda/multi/test.jsonl
    sha256: 78d66fdf9a8dec6afef747c59b18782e0ffdb2c7bc5dd2fbdecc1bb25dfd9063
  - path: vicomte/coda/any/train.jsonl
    url: https://raw.githubusercontent.com/ChenyuHeidiZhang/VL-commonsense/f111efc4256d21e758364a8d9854490a68603a87/mine-data/db/coda/any/train.jsonl
    sha256: 409a599a9d1ab9d4de08d9bc49e070517f060159dbfd2b7327ba618c59e74a3d
  - path: vicomte/coda/any/dev.jsonl
    url: https://raw.githubusercontent.com/ChenyuHeidiZhang/VL-commonsense/f111efc4256d21e758364a8d9854490a68603a87/mine-data/db/coda/any/dev.jsonl
    sha256: 3215e8b4037770449c759c80c70f9744c3824b0dc87596dc3a6524e3c5ef268d
  - path: vicomte/coda/any/test.jsonl
    url: https://raw.githubusercontent.com/ChenyuHeidiZhang/VL-commonsense/f111efc4256d21e758364a8d9854490a68603a87/mine-data/db/coda/any/test.jsonl
    sha256: 1296110a218b7dd9abd55dbe3e6cbb9e837c89b187617f0ee364bae2f089eeeb
choices: [black, blue, brown, gray, green, orange, pink, purple, red, white, yellow]
gold: "{{ colour }}"
gold_distribution: "{{ shares }}"
slices: group
prompts_per_item: 3
published_prompts: &published
  [most, everyone_most, everyone, commonly, all, it_is_known, its_known,
   it_is_known_most, its_known_most, this]
prompts:
  most: "Most {{ things }} {{ are }} {{ blank }}."
  everyone_most: "Everyone knows that most {{ things }} {{ are }} {{ blank }}."
  everyone: "Everyone knows that {{ things }} {{ are }} {{ blank }}."
  commonly: "Commonly {{ things }} {{ are }} {{ blank }}."
  all: "All {{ things }} {{ are }} {{ blank }}."
  it_is_known: "It is known that {{ things }} {{ are }} {{ blank }}."
  its_known: "It's known that {{ things }} {{ are }} {{ blank }}."
  it_is_known_most: "It is known that most {{ things }} {{ are }} {{ blank }}."
  its_known_most: "It's known that most {{ things }} {{ are }} {{ blank }}."
  this: "{{ this_is }} {{ blank }}."
  # The bank. The object stands late, so that a causal model computes most of a prompt once.
  usual: "The usual color of {{ things }} is {{ blank }}."
  in_color: "In color, {{ things }} {{ are }} typically {{ blank }}."
  record: "Normal color of {{ things }}: {{ blank }}"
  crayons: "Children with crayons color {{ things }} {{ blank }}."
  associate: "The color that people associate with {{ things }} is {{ blank }}."
  experience: "Speaking of color, in my experience {{ things }} {{ are }} {{ blank }}."
  quiz: "Q: What color? A: Generally, {{ things }} {{ are }} {{ blank }}."
  often: "Whatever other colors exist, {{ things }} {{ are }} often {{ blank }}."
  artists: "For a lifelike color, artists paint {{ things }} {{ blank }}."
  chat: "random color fact: {{ things }} {{ are }} mostly {{ blank }}"
  guide: "The guide lists the coloration of {{ things }} as {{ blank }}."
  mind: "The first color I think of for {{ things }} is {{ blank }}."
  teacher: '"Colors, class!" he said. "We know {{ things }} {{ are }} {{ blank }}."'
  expect: "When it comes to color, we expect {{ things }} to be {{ blank }}."
  survey: "A survey on color found that {{ things }} {{ are }} {{ blank }}."
  likely: "The likeliest color for {{ things }} is {{ blank }}."
  around: "Look at the colors around you: {{ things }} {{ are }} {{ blank }}."
  catalogue: "Subject: {{ things }}. Color: {{ blank }}."
  rule: "As a rule of color, {{ things }} {{ are }} {{ blank }}."
  photos: "In color photographs, {{ things }} will look {{ blank }}."
  grandmother: "Grandma taught me colors: {{ things }} {{ are }} {{ blank }}."
  characteristic: "The characteristic hue of {{ things }} is {{ blank }}."
  sorted: "Sorted by color, {{ things }} would go under {{ blank }}."
  imagine: "Asked for a color, most of us imagine {{ things }} as {{ blank }}."
  chart: "On the color chart, {{ things }} {{ are }} shown in {{ blank }}."
  bet: "If I had to name a color, I would call {{ things }} {{ blank }}."
  real: "In real life, the color of {{ things }} tends to be {{ blank }}."
  assistant: "Sure! As far as color goes, {{ things }} {{ are }} usually {{ blank }}."
  cartoon: "Cartoons keep the true color, so {{ things }} {{ are }} {{ blank }}."
  familiar: "We all know the familiar shade of {{ things }}, namely {{ blank }}."
  homework: "Homework on colors. Answer 3: {{ things }} {{ are }} {{ blank }}."
  seen: "Of all colors, the one most seen on {{ things }} is {{ blank }}."
metrics:
  correlation:
    use: spearman_across_items
    description: how well the model's share for each colour ranks the objects as people's shares do
  spearman:
    use: distribution_spearman
    description: Spearman's correlation over an object's colours
  spearman_single: {use: distribution_spearman, where: {group: single}}
  spearman_multi: {use: distribution_spearman, where: {group: multi}}
  spearman_any: {use: distribution_spearman, where: {group: any}}
  kendall:
    use: distribution_kendall
    description: Kendall's tau-b over an object's colours
  top_1:
    use: distribution_top_1
    description: the share of objects whose likeliest colour is one that people put first
  jensen_shannon:
    use: distribution_js
    description: the divergence from people's distribution, in nats
  published_kendall:
    use: distribution_kendall
    description: Kendall's tau-b on the published templates
    where: {prompt: *published}
  best_prompt_kendall:
    use: distribution_kendall
    description: Kendall's tau-b on the published templates, as the authors report it
    where: {prompt: *published}
    best_prompt: true
