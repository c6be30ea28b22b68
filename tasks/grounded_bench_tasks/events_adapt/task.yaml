include: ../_kauf.yaml
name: events_adapt
title: EventsAdapt
version: 1
groups: [core, text, events, all]
domain: events
description: Plausible events against impossible or unlikely role reversals, in both voices.
intro:
  question: Which event is plausible, and which has its roles reversed?
  example: |-
    The locksmith oiled the hinge.
    The hinge oiled the locksmith.
  answer: the first
citation: >-
  Kauf et al. (2023). Event Knowledge in Large Language Models: The Gap Between the Impossible and the
  Unlikely. Cognitive Science 47(11), e13386. Sentences by Fedorenko et al. (2020).
  Concreteness norms by Brysbaert, Warriner & Kuperman (2014).
loader: events_adapt
data:
  - path: events/clean_EventsAdapt_SentenceSet.csv
    url: https://raw.githubusercontent.com/carina-kauf/lm-event-knowledge/ac6fca04224b47498895cc7ee4dc4d8d771666af/analyses/clean_data/clean_EventsAdapt_SentenceSet.csv
    sha256: d8f068d7b34bb359d27a6abdde2a3f7800811f6bfb1e8c1b832b934d680a68b9
  - path: concreteness/Concreteness_ratings_Brysbaert_et_al_BRM.txt
    url: https://raw.githubusercontent.com/ArtsEngine/concreteness/0e52728a0c419c7755924b6c8b9d467b3c01720b/Concreteness_ratings_Brysbaert_et_al_BRM.txt
    sha256: 0b4082dbd38585b0ee1fd258145b7a50592f8d0d98e5fc6b6844ceef3cd8ecc8
cluster: family
classes: type
slices: [type, voice, concreteness]
tags: [event, synonyms]
metrics:
  accuracy:
    description: the share of pairs in which the plausible sentence scores higher
  bare_impossible:
    description: the active sentence alone, as published, where the reversal is impossible (AI)
    where: {prompt: bare, voice: active, type: impossible}
    human: 1.0
    published:
      Kauf et al.: {bert-large-cased: 0.953}
      Cassese et al.:
        BERT: 0.93
        RoBERTa: 0.95
        Mistral: 1.00
        Vicuna: 0.98
        VisualBERT: 0.93
        FLAVA: 0.95
        LLaVA-Mistral: 0.98
        LLaVA-Vicuna: 0.95
  bare_unlikely:
    description: the active sentence alone, as published, where the reversal is unlikely (AAN)
    where: {prompt: bare, voice: active, type: unlikely}
    human: 0.946
    published:
      Kauf et al.: {bert-large-cased: 0.767}
      Cassese et al.:
        BERT: 0.78
        RoBERTa: 0.78
        Mistral: 0.76
        Vicuna: 0.79
        VisualBERT: 0.64
        FLAVA: 0.66
        LLaVA-Mistral: 0.79
        LLaVA-Vicuna: 0.79
  voice_consistency:
    description: how often the active and the passive pair of an event get the same verdict
    use: consistency
    options: {same: event}
  synonym_consistency:
    description: how often a pair and its rewording in synonyms get the same verdict
    use: consistency
    options: {same: [synonyms, voice]}
