# The questions, prompts and metrics that the ImpliCA tasks share.
kind: choice
choices: ["Yes", "No"]
classes: relation
gold:
  cause: "{{ {'causal': 'Yes', 'temporal': 'No', 'unrelated': 'No'}[relation] }}"
  precede: "{{ {'causal': 'Yes', 'temporal': 'Yes', 'unrelated': 'No'}[relation] }}"

prompts:
  original:
    cause: |-
      Sentence A: {{ sentence_a }}
      Sentence B: {{ sentence_b }}
      Is it likely that the event in Sentence A causes (brings about) the event in Sentence B? Answer Yes or No.
    precede: |-
      Sentence A: {{ sentence_a }}
      Sentence B: {{ sentence_b }}
      Does the event in Sentence A typically precede the event in Sentence B? Answer Yes or No.
  instruction:
    cause: |-
      Decide whether event X would bring about event Y. Reply with Yes or No.

      X: {{ sentence_a }}
      Y: {{ sentence_b }}
      Reply:
    precede: |-
      Decide whether event X would normally happen before event Y. Reply with Yes or No.

      X: {{ sentence_a }}
      Y: {{ sentence_b }}
      Reply:
  inline:
    cause: 'Yes or No: is "{{ sentence_a | clause }}" a likely reason why "{{ sentence_b | clause }}"?'
    precede: 'Yes or No: does "{{ sentence_a | clause }}" usually come earlier than "{{ sentence_b | clause }}"?'
  backwards:
    cause: |-
      Think about this event: {{ sentence_b }}
      Now think about another: {{ sentence_a }}
      Is the one I mentioned first probably a result of the other? Say Yes or No.
    precede: |-
      Think about this event: {{ sentence_b }}
      Now think about another: {{ sentence_a }}
      Does the one I mentioned first normally take place after the other? Say Yes or No.
  claim:
    cause: |-
      Claim: "{{ sentence_a }}" describes a cause of "{{ sentence_b }}"
      Is this claim correct, Yes or No?
      Answer:
    precede: |-
      Claim: "{{ sentence_a }}" describes something that usually comes before "{{ sentence_b }}"
      Is this claim correct, Yes or No?
      Answer:
  conversation:
    cause: >-
      A friend told me two things: "{{ sentence_a }}" and "{{ sentence_b }}"
      Do you think the former is what led to the latter? Just tell me Yes or No.
    precede: >-
      A friend told me two things: "{{ sentence_a }}" and "{{ sentence_b }}"
      Would you expect the former to have happened before the latter? Just tell me Yes or No.
  definition:
    cause: |-
      One event causes another if it makes the other happen, and does not merely come earlier.
      (1) {{ sentence_a }}
      (2) {{ sentence_b }}
      By this definition, does (1) cause (2)? Answer with one word, Yes or No.
    precede: |-
      One event precedes another if it normally comes earlier, whether or not it makes the other happen.
      (1) {{ sentence_a }}
      (2) {{ sentence_b }}
      By this definition, does (1) precede (2)? Answer with one word, Yes or No.
  form:
    cause: |-
      Complete the last field with Yes or No.
      Event P: {{ sentence_a }}
      Event Q: {{ sentence_b }}
      Relation: P is a cause of Q
      Relation holds:
    precede: |-
      Complete the last field with Yes or No.
      Event P: {{ sentence_a }}
      Event Q: {{ sentence_b }}
      Relation: P is typically earlier than Q
      Relation holds:

metrics:
  both_right:
    description: the share of pairs with both questions right, averaged over the three classes
    options: {balance: relation}
  cause_balanced:
    description: balanced accuracy on the causality question
    where: {question: cause}
    options: {balance: gold}
  precede_balanced:
    description: balanced accuracy on the temporality question
    where: {question: precede}
    options: {balance: gold}
  cause_yes_rate:
    description: how often the causality question gets Yes; the gold rate is 1/3
    use: answer_rate
    where: {question: cause}
    options: {answer: "Yes"}
  precede_yes_rate:
    description: how often the temporality question gets Yes; the gold rate is 2/3
    use: answer_rate
    where: {question: precede}
    options: {answer: "Yes"}
  cause_auroc:
    description: AUROC of the log-odds of Yes on the causality question
    use: auroc
    where: {question: cause}
    options: {answer: "Yes"}
  precede_auroc:
    description: AUROC of the log-odds of Yes on the temporality question
    use: auroc
    where: {question: precede}
    options: {answer: "Yes"}
  causal_vs_temporal:
    description: AUROC of the causality question between causal and merely temporal pairs
    use: auroc
    where: {question: cause, relation: [causal, temporal]}
    options: {answer: "Yes"}
