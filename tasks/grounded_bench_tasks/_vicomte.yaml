# What the ViComTe tasks share.
kind: cloze
groups: [vicomte, text, all]
source: https://github.com/ChenyuHeidiZhang/VL-commonsense
licence: none stated; mined from Visual Genome (CC BY 4.0)
citation: >-
  Zhang, Van Durme, Li & Stengel-Eskin (2022). Visual Commonsense in Pretrained Unimodal and Multimodal Models.
  NAACL.
loader: vicomte
gold: "{{ attribute }}"
gold_distribution: "{{ counts }}"
tags: group
metrics:
  correlation:
    use: spearman_across_items
    description: how well the model's share for each class ranks the objects as their counts do
  spearman:
    use: distribution_spearman
    description: Spearman's correlation over an object's classes
  kendall:
    use: distribution_kendall
    description: Kendall's tau-b over an object's classes
  top_1:
    use: distribution_top_1
    description: the share of objects whose likeliest class is their commonest
  jensen_shannon:
    use: distribution_js
    description: the divergence from an object's counts, in nats
