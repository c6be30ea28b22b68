# Is a caption true of its picture? The prompts that the spatial tasks share.
kind: choice
choices: ["Yes", "No"]
gold: "{{ answer }}"
statements: ["{{ caption }}", "{{ opposite }}"]
prompts:
  statement: 'Is the following statement true of the image? "{{ caption }}" Answer Yes or No.'
  true_that: "Is it true that {{ caption | clause }}? Answer Yes or No."
  caption_first: |-
    {{ caption }}
    Does this sentence correctly describe the picture? Answer Yes or No.
  shows: "Does the image show that {{ caption | clause }}? Please answer Yes or No."
  instruction: |-
    Look at where the objects are, then check the claim.
    Claim: {{ caption }}
    Is the claim correct? Reply with Yes or No.
  agree: 'Someone looked at this picture and said, "{{ caption }}" Do you agree? Say Yes or No.'
  answer_first: "Answer Yes or No: in this scene, would you say that {{ caption | clause }}?"
  form: |-
    Caption: {{ caption }}
    Question: Does the caption match the image?
    Answer with one word, Yes or No.
