name: copa
title: Balanced COPA
kind: cloze
version: 1
groups: [text, all]
domain: causes
description: Which of two events is the cause, or the effect, of a third? Each question comes with its mirror.
intro:
  question: Which of two events is the cause, or the effect, of a third?
  example: |-
    The canoe drifted away, because …
    its rope had come loose.
    its paint had dried.
  answer: the first
source: https://github.com/Balanced-COPA/Balanced-COPA
licence: CC BY 4.0, by the dataset's card on the Hugging Face Hub; the repository states none
citation: >-
  Roemmele, Bejan & Gordon (2011). Choice of Plausible Alternatives: An Evaluation of Commonsense Causal Reasoning.
  AAAI Spring Symposium. Kavumba et al. (2019). When Choosing Plausible Alternatives, Clever Hans can be Clever. COIN.
loader: copa
data:
  - path: copa/balanced-copa-dev-all.xml
    url: https://raw.githubusercontent.com/Balanced-COPA/Balanced-COPA/92c2ec6d792b3e43a741d4e94ceb731b25f9a719/balanced-copa-dev-all.xml
    sha256: 2091dce8a2923b8530804644780ebe01fd1ae30342eb2562a3821786274b5b25
parameters: {pairs: 200}
cluster: pair
classes: asks_for
keep_together: pair
slices: [asks_for, side]
tags: [pair, superglue]
choices: "{{ alternatives }}"
gold: "{{ answer }}"
gold_is: index_from_1
prompts_per_item: 2
published_prompts: [lm_eval]
# All but the first are model-written. An alternative brings its own final period.
# lm-eval puts two spaces before it: its own delimiter, and one that its COPA task adds.
prompts:
  lm_eval: "{{ premise }}{{ ' because' if asks_for == 'cause' else ' therefore' }}  {{ blank }}"
  so: "{{ premise }}{{ ', since' if asks_for == 'cause' else ', so' }} {{ blank }}"
  result: "{{ premise }}{{ ', for' if asks_for == 'cause' else ', and as a result' }} {{ blank }}"
  this: "{{ premise }}{{ '. This happened because' if asks_for == 'cause' else '. Because of this,' }} {{ blank }}"
  reason: "{{ premise }}{{ '. The reason was that' if asks_for == 'cause' else '. The result was that' }} {{ blank }}"
  why: "{{ premise }}{{ '. Why? Because' if asks_for == 'cause' else '. And so' }} {{ blank }}"
  label: "{{ premise }}{{ '. Cause:' if asks_for == 'cause' else '. Effect:' }} {{ blank }}"
  that_is: "{{ premise }}{{ '. That is because' if asks_for == 'cause' else '. That is why' }} {{ blank }}"
  fact: "{{ premise }}{{ ' due to the fact that' if asks_for == 'cause' else ', with the result that' }} {{ blank }}"
  caused: "{{ premise }}{{ '. What caused this was that' if asks_for == 'cause' else '. What this led to was that' }} {{ blank }}"
  after_all: "{{ premise }}{{ '. After all,' if asks_for == 'cause' else '. Consequently,' }} {{ blank }}"
  given: "{{ premise }}{{ ', given that' if asks_for == 'cause' else ', which meant that' }} {{ blank }}"
  explanation: "{{ premise }}{{ '. The explanation is simple:' if asks_for == 'cause' else '. The consequence was clear:' }} {{ blank }}"
  dash: "{{ premise }}{{ ' - all because' if asks_for == 'cause' else ' - and that is how' }} {{ blank }}"
  question: "{{ premise }}{{ '. What was the cause? Well,' if asks_for == 'cause' else '. What came of it? Well,' }} {{ blank }}"
  as: "{{ premise }}{{ ', as' if asks_for == 'cause' else ', and thus' }} {{ blank }}"
  came_about: "{{ premise }}{{ '. It came about because' if asks_for == 'cause' else '. For that reason,' }} {{ blank }}"
metrics:
  accuracy:
    description: the share of questions in which the right alternative is the likelier continuation
  both_right:
    description: the share of pairs in which both a question and its mirror are right
    use: pair_both_right
    options: {same: pair}
  contrast:
    description: the share of pairs in which changing the premise moves the odds of the two alternatives the right way
    use: pair_contrast
    options: {same: pair}
  superglue:
    description: accuracy on SuperGLUE's 100 validation questions with lm-eval's prompt
    where: {prompt: lm_eval, superglue: "yes"}
