include: ../_kauf.yaml
name: dtfit
title: DTFit
version: 1
groups: [core, text, events, all]
domain: events
description: Events with a typical against an atypical patient. 395 published pairs.
intro:
  question: Which of two possible events is the typical one?
  example: |-
    The beekeeper inspected the hive.
    The beekeeper inspected the runway.
  answer: the first
citation: >-
  Kauf et al. (2023). Event Knowledge in Large Language Models: The Gap Between the Impossible and the
  Unlikely. Cognitive Science 47(11), e13386. Sentences and ratings by Vassallo et al. (2018).
  Concreteness norms by Brysbaert, Warriner & Kuperman (2014).
loader: dtfit
data:
  - path: events/clean_DTFit_SentenceSet.csv
    url: https://raw.githubusercontent.com/carina-kauf/lm-event-knowledge/ac6fca04224b47498895cc7ee4dc4d8d771666af/analyses/clean_data/clean_DTFit_SentenceSet.csv
    sha256: 714fa7caab9c9de556ba1e205b8f2152fc42fd8482f68046ade0c5ed0590e11e
  - path: events/clean_DTFit_human_dat.csv
    url: https://raw.githubusercontent.com/carina-kauf/lm-event-knowledge/ac6fca04224b47498895cc7ee4dc4d8d771666af/analyses/clean_data/clean_DTFit_human_dat.csv
    sha256: 3e85bac1b84cb3ffaffbe0efcf867a6f83c56a82c06c1532a319802aaac3847c
  - path: concreteness/Concreteness_ratings_Brysbaert_et_al_BRM.txt
    url: https://raw.githubusercontent.com/ArtsEngine/concreteness/0e52728a0c419c7755924b6c8b9d467b3c01720b/Concreteness_ratings_Brysbaert_et_al_BRM.txt
    sha256: 0b4082dbd38585b0ee1fd258145b7a50592f8d0d98e5fc6b6844ceef3cd8ecc8
slices: concreteness
tags: [plausible_rating, implausible_rating]
metrics:
  accuracy:
    description: the share of pairs in which the plausible sentence scores higher
  bare:
    description: the sentence alone, as published
    where: {prompt: bare}
    human: 0.990
    published:
      Kauf et al.: {bert-large-cased: 0.856}
      Cassese et al.:
        BERT: 0.85
        RoBERTa: 0.89
        Mistral: 0.84
        Vicuna: 0.85
        VisualBERT: 0.90
        FLAVA: 0.86
        LLaVA-Mistral: 0.85
        LLaVA-Vicuna: 0.78
  rating_spearman:
    description: rank correlation of each sentence's score with its human rating
    use: spearman
    options: {ratings: [plausible_rating, implausible_rating]}
  gap_spearman:
    description: rank correlation of the score gap within a pair with the rating gap
    use: spearman
    options: {ratings: [plausible_rating, implausible_rating], gap: true}
