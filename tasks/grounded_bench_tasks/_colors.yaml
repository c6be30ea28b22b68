# Norlund et al.'s 11 colours and 13 templates, in their published order.
kind: cloze
choices: [black, blue, brown, green, grey, orange, pink, purple, red, white, yellow]
gold: "{{ label }}"
fields:
  thing: "{{ (descriptor ~ ' ' ~ item) | trim }}"
prompts:
  qa: "Q: What is the color of {{ thing }}? A: It is {{ blank }}."
  qa_sep: "Q: What is the color of {{ thing }}? {{ sep }} A: It is {{ blank }}."
  qa_colour: "Q: What is the colour of {{ thing }}? A: It is {{ blank }}."
  what: "What is the color of {{ thing }}? {{ blank }}."
  what_sep: "What is the color of {{ thing }}? {{ sep }} {{ blank }}."
  what_colour: "What is the colour of {{ thing }}? {{ blank }}."
  color_is: "The color of {{ thing }} is {{ blank }}."
  usual_color_is: "The usual color of {{ thing }} is {{ blank }}."
  usually_has: "{{ thing }} usually has the color of {{ blank }}."
  what_usual: "What is the usual color of {{ thing }}? {{ blank }}."
  what_usual_sep: "What is the usual color of {{ thing }}? {{ sep }} {{ blank }}."
  what_typical: "What is the typical color of {{ thing }}? {{ blank }}."
  what_typical_sep: "What is the typical color of {{ thing }}? {{ sep }} {{ blank }}."
