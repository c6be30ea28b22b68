# The frames in which the picture-sentence matching tasks put each sentence.
kind: matching
prompts:
  bare: "{{ sentence }}"
  in_picture: "In this picture, {{ sentence | clause }}."
  shows: "The drawing shows that {{ sentence | clause }}."
  caption: "Caption: {{ sentence }}"
  happening: "What is happening here? {{ sentence }}"
  can_see: "We can see that {{ sentence | clause }}."
