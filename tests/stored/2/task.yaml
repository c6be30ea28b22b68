name: stored
kind: choice
data: items.parquet
image: "{{ picture }}"
choices: ["Yes", "No"]
gold: "{{ answer }}"
slices: answer
prompts_per_item: 2
published_prompts: plain
prompts:
  plain: "{{ claim }} True?"
  quoted: 'Is "{{ claim }}" correct?'
  agree: "{{ claim }} Do you agree?"
  fact: "Is this a fact? {{ claim }}"
