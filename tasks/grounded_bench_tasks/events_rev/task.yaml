include: ../_kauf.yaml
name: events_rev
title: EventsRev
version: 1
groups: [core, text, events, all]
domain: events
description: Plausible events against unlikely role reversals. 38 published pairs.
intro:
  question: Who usually does this to whom?
  example: |-
    The usher is seating the latecomer.
    The latecomer is seating the usher.
  answer: the first
citation: >-
  Kauf et al. (2023). Event Knowledge in Large Language Models: The Gap Between the Impossible and the
  Unlikely. Cognitive Science 47(11), e13386. Sentences by Ivanova et al. (2021).
loader: events_rev
data:
  - path: events/clean_EventsRev_SentenceSet.csv
    url: https://raw.githubusercontent.com/carina-kauf/lm-event-knowledge/ac6fca04224b47498895cc7ee4dc4d8d771666af/analyses/clean_data/clean_EventsRev_SentenceSet.csv
    sha256: 91ffac70f758c5fbb953c8895149f46f0a4f94bc8b31589ef5994b40ecd7a47f
metrics:
  accuracy:
    description: the share of pairs in which the plausible sentence scores higher
  bare:
    description: the sentence alone, as published
    where: {prompt: bare}
    human: 1.0
    published:
      Kauf et al.: {bert-large-cased: 0.895}
      Cassese et al.:
        BERT: 0.76
        RoBERTa: 0.79
        Mistral: 0.87
        Vicuna: 0.89
        VisualBERT: 0.76
        FLAVA: 0.79
        LLaVA-Mistral: 0.89
        LLaVA-Vicuna: 0.92
