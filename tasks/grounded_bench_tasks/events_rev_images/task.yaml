include: ../_matching.yaml
name: events_rev_images
title: EventsRev images
version: 1
groups: [all]
description: The 38 EventsRev pairs, matched with their drawings.
intro:
  question: Which drawing shows which event?
  example: |-
    [two drawings]
    The usher is seating the latecomer.
    The latecomer is seating the usher.
  answer: each sentence with its own drawing
source: https://github.com/carina-kauf/lm-event-knowledge and https://osf.io/gsudr/
licence: none stated for the sentences; CC BY 4.0 for the drawings
citation: >-
  Sentences and drawings by Ivanova et al. (2021); sentences as released by Kauf et al. (2023), Cognitive
  Science 47(11), e13386.
loader: events_rev
data:
  - path: events/clean_EventsRev_SentenceSet.csv
    url: https://raw.githubusercontent.com/carina-kauf/lm-event-knowledge/ac6fca04224b47498895cc7ee4dc4d8d771666af/analyses/clean_data/clean_EventsRev_SentenceSet.csv
    sha256: 91ffac70f758c5fbb953c8895149f46f0a4f94bc8b31589ef5994b40ecd7a47f
sentences: ["{{ plausible }}", "{{ implausible }}"]
image: ["{{ id.zfill(2) }}_plaus_*", "{{ id.zfill(2) }}_implaus_*"]
cluster: id
image_help: >-
  Get the drawings from the study's materials at https://osf.io/gsudr/ and name their folder or zip file with
  --image_dir. They are called NN_plaus_*.jpg and NN_implaus_*.jpg, where NN is the item's number (01 to 40).
metrics:
  plausibility:
    description: the plausible sentence with its drawing scores above the implausible one with its own
    where: {question: own_picture}
    gain: change with picture
  bare_plausibility:
    description: the same under the prompt bare, which is Cassese et al.'s condition
    where: {question: own_picture, prompt: bare}
    gain: change with picture
    published:
      Cassese et al., with pictures: {VisualBERT: 0.61, FLAVA: 0.79, LLaVA-Mistral: 0.84, LLaVA-Vicuna: 0.79}
      Cassese et al., text alone: {VisualBERT: 0.76, FLAVA: 0.79, LLaVA-Mistral: 0.92, LLaVA-Vicuna: 0.95}
