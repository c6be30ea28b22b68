include: ../_matching.yaml
name: event_scenes
title: Event scenes
version: 2
description: Who does what to whom? Role reversals matched with synthetic drawings.
intro:
  question: Which synthetic drawing shows who does what to whom?
  example: |-
    [two drawings]
    The robot is chasing the clown.
    The clown is chasing the robot.
  answer: each sentence with its own drawing
groups: [starter_vision, all]
redistributable: true
source: this project; synthetic
licence: the same as grounded-bench
loader: event_scenes
sentences: ["{{ sentence_1 }}", "{{ sentence_2 }}"]
image: ["{{ picture_1 }}", "{{ picture_2 }}"]
image_drawn: true
cluster: id
classes: action
slices: action
