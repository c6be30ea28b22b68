name: french_agreement
title: French agreement
kind: cloze
version: 1
description: Long-distance number agreement in French, by how many surface cues give the answer away.
intro:
  question: Does French number agree across a relative clause?
  example: |-
    Les lanternes que le forain allume ___
    vacille / vacillent
  answer: vacillent
groups: [linguistic, all]
source: https://github.com/bingzhilee/contrastive_analysis
licence: none stated
citation: >-
  Li, Wisniewski & Crabbé (2023). Assessing the Capacity of Transformer to Abstract Syntactic Representations:
  A Contrastive Analysis Based on Long-distance Agreement. TACL 11.
loader: french_agreement
data:
  - path: french_agreement/667_fix5_subj-que-v_aux.tab
    url: https://raw.githubusercontent.com/bingzhilee/contrastive_analysis/b32019f877846fc4dbd11242bc13d2c41c1e472b/data/probing/subj_v.aux_fix5/667_fix5_subj-que-v_aux.tab
    sha256: 837ae775b7b1df63c29dd3add6299a66cbabaff603b69977c05201323b9b23a6
  - path: french_agreement/fix5_ante-adp-noun.tab
    url: https://raw.githubusercontent.com/bingzhilee/contrastive_analysis/b32019f877846fc4dbd11242bc13d2c41c1e472b/data/probing/obj-pp_fix5/fix5_ante-adp-noun.tab
    sha256: c315df37b8deccf62fb5c38cc2fb6014740391b8b55c6bc01ed7ef3eb49418de
  - path: french_agreement/ud_obj-pp_transformer-28-2.pred
    url: https://raw.githubusercontent.com/bingzhilee/Counterfactual-evaluation-of-TMs/f97deda76aa81ac16673216c28890f4e17cc6fb3/data/agreement/French/ud_obj-pp_transformer-28-2.pred
    sha256: de0c6d8c4f7faaa152f497a08d5cb5a5d62307f92052b79ca5393d3e8f64b136
cluster: before
classes: number
slices: [agreement, number, cues, file]
choices: ["{{ singular }}", "{{ plural }}"]
gold: "{{ form }}"
prompts:
  bare: "{{ before }} {{ blank }}."
  quoted: "Il a écrit : « {{ before }} {{ blank }} »"
  extract: "Extrait d'un livre : {{ before }} {{ blank }} …"
  correct: "Voici une phrase bien écrite. {{ before }} {{ blank }}."
metrics:
  balanced_accuracy:
    description: how often the form with the right number is likelier, averaged over singular and plural
    options: {balance: number}
  subject_verb:
    description: plain accuracy on the verb of a subject with a relative clause
    where: {agreement: subject-verb}
  object_participle:
    description: plain accuracy on the participle after a preceding object
    where: {agreement: object-participle}
