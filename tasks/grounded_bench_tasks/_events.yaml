# The carrier frames that the event tasks share. None depends on the sentence's tense.
kind: minimal_pair
better: "{{ plausible }}"
worse: "{{ implausible }}"
prompts:
  bare: "{{ sentence }}"
  true_that: "It is true that {{ sentence | clause }}."
  expected: "As you might expect, {{ sentence | clause }}."
  quoted: 'Someone said, "{{ sentence }}"'
  scene: "Picture an everyday scene. {{ sentence }}"
  ordinary: "{{ sentence }} There is nothing strange about that."
