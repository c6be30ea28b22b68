# What the two experiments share. Each seed is one tuning run.
groups: [linguistic, all]
source: https://github.com/clay-lab/structural-alternations
licence: none stated
citation: >-
  Wilson, Petty & Frank (2023). How Abstract Is Linguistic Generalization in Large Language Models?
  Experiments with Argument Structure. TACL 11. arXiv:2311.04900.
cluster: structure
seeds: [1, 2, 3, 4, 5]
