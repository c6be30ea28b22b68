# What the three sets that Kauf et al. released have in common.
include: _events.yaml
source: https://github.com/carina-kauf/lm-event-knowledge
licence: none stated
published_prompts: bare
