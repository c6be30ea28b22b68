# What the two experiments share. Each prompt is the seed of one tuning run.
groups: [linguistic, all]
source: https://github.com/clay-lab/structural-alternations
licence: none stated
citation: >-
  Wilson, Petty & Frank (2023). How Abstract Is Linguistic Generalization in Large Language Models?
  Experiments with Argument Structure. TACL 11. arXiv:2311.04900.
cluster: structure
prompts: {seed_1: 1, seed_2: 2, seed_3: 3, seed_4: 4, seed_5: 5}
