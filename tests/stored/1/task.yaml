name: stored
kind: choice
data: items.csv
image: "{{ picture }}"
choices: ["Yes", "No"]
gold: "{{ answer }}"
slices: answer
prompts:
  plain: "{{ claim }} True?"
  quoted: 'Is "{{ claim }}" correct?'
