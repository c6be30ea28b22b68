include: ../_agreement.yaml
name: attention_masking
title: Attention masking
kind: attention_masking
version: 1
description: Agreement across a relative clause, with the noun, the relative word or the rest hidden from attention.
intro:
  question: Which earlier words does a model look at when it makes a verb agree?
  example: |-
    The lanterns that the showman lights ___
    flickers / flicker
    [with “lanterns” hidden from attention]
  answer: flicker, if the number reaches it by another way
parameters: {language: both, items: 160}
filter: "{{ relative != '' }}"
positions:
  opening: "{{ opening }}"
  determiner: "{{ determiner }}"
  noun: "{{ noun }}"
  preposition: "{{ preposition }}"
  second_noun: "{{ second_noun }}"
  relative: "{{ relative }}"
  clause_subject: "{{ clause_subject }}"
  clause_verb: "{{ clause_verb }}"
better: "{{ target }}"
worse: "{{ wrong }}"
hide:
  cue: [determiner, noun]
  relative: [relative]
  cue_and_relative: [determiner, noun, relative]
  rest: [preposition, second_noun, clause_subject, clause_verb]
slices: [construction, attractor]
tags: [language]
prompts_per_item: 2
# Each prompt has words before the sentence, so that no mask hides the first token.
prompts:
  wrote: "{{ 'Il a écrit :' if language == 'French' else 'He wrote:' }} {{ sentence }}"
  said: "{{ 'Elle a dit ceci.' if language == 'French' else 'She said this.' }} {{ sentence }}"
  extract: "{{ 'Extrait du livre :' if language == 'French' else 'From the book:' }} {{ sentence }}"
  correct: "{{ 'Voici une phrase correcte.' if language == 'French' else 'Here is a correct sentence.' }} {{ sentence }}"
  chapter: "{{ 'Chapitre premier' if language == 'French' else 'Chapter One' }}\n\n{{ sentence }}"
  example: "{{ 'Exemple :' if language == 'French' else 'Example:' }} {{ sentence }}"
  dictation: "{{ 'Dictée du jour.' if language == 'French' else 'Today we take dictation.' }}\n{{ sentence }}"
  letter: "{{ 'Cher ami,' if language == 'French' else 'Dear friend,' }}\n{{ sentence }}"
