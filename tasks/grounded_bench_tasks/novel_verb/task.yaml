include: ../_novel_words.yaml
name: novel_verb
title: Novel verb
kind: novel_verb
version: 1
description: >-
  A new verb is taught with its subjects and objects. Do they keep their roles in other structures?
  It does not reproduce the published figures.
intro:
  question: Do a newly taught verb's nouns keep their roles in other structures?
  example: |-
    Taught: The heron blorked the kettle.
    The ___ was blorked.
    heron / kettle
  answer: kettle
loader: novel_verb
data:
  - path: novel_words/syn_blorked_ext.data
    url: https://raw.githubusercontent.com/clay-lab/structural-alternations/bcfbb809d7377a93bcb081dd4735b61a780e4ee8/data/syn_blorked_ext.data
    sha256: c6ebb3fc3efa9daa9765415d0e22dc685a922d33222c34222bc4b3e9fa9f8dc1
  - path: novel_words/syn_blorked_ext.yaml
    url: https://raw.githubusercontent.com/clay-lab/structural-alternations/bcfbb809d7377a93bcb081dd4735b61a780e4ee8/conf/data/syn_blorked_ext.yaml
    sha256: 2bbcbcf15aae096c658cffae560eac2bf1cdd64359a705cbcba23b526231fc9a
  - path: novel_words/newverb_transitive_perf_ext.yaml
    url: https://raw.githubusercontent.com/clay-lab/structural-alternations/bcfbb809d7377a93bcb081dd4735b61a780e4ee8/conf/tuning/newverb_transitive_perf_ext.yaml
    sha256: 1ef905bf8514e65e07e86480d3bf9a54d3ed985fb8906f8255cb299e2da0e556
parameters: {corpus: starter, nouns: distilbert, steps: 70, rate: 0.0001, kl_weight: 0.5, kl_sentences: 100}
slices: [voice, order]
tags: [tested, pattern]
conditions:
  verb_shown: {verb: shown}
metrics:
  accuracy:
    description: the share of nouns, in structures not taught, that are likelier in their own slot than in the other
    where: {tested: other}
    options: {balance: pattern}
  active_so:
    description: active, with the taught subject first
    where: {tested: other, pattern: active SO}
    published:
      Wilson et al.: {BERT: 0.755, RoBERTa: 0.667, DistilBERT: 0.748}
  active_os:
    description: active, with the taught object first
    where: {tested: other, pattern: active OS}
    published:
      Wilson et al.: {BERT: 0.542, RoBERTa: 0.536, DistilBERT: 0.494}
  passive_so:
    description: passive, with the taught subject first
    where: {tested: other, pattern: passive SO}
    published:
      Wilson et al.: {BERT: 0.544, RoBERTa: 0.448, DistilBERT: 0.519}
  passive_os:
    description: passive, with the taught object first
    where: {tested: other, pattern: passive OS}
    published:
      Wilson et al.: {BERT: 0.557, RoBERTa: 0.395, DistilBERT: 0.399}
  taught_structure:
    description: the structure that was taught
    where: {tested: taught}
