# Is a caption true of its picture? The model-written bank that the spatial tasks share.
kind: choice
choices: ["Yes", "No"]
gold: "{{ answer }}"
statements: ["{{ caption }}", "{{ opposite }}"]
prompts_per_item: 8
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
  true_false: "True or False: {{ caption }}"
  exam: |-
    Section B. Study the figure, and mark the sentence True or False.
    1. {{ caption }}
    Your mark:
  casual: "Quick check, I can't open the picture myself. I was told {{ caption | clause }}. Is that so? Just Yes or No."
  no_first: 'Say No if the picture contradicts this sentence, and Yes if it bears it out: "{{ caption }}"'
  grader: |-
    A student described this picture with the sentence "{{ caption }}"
    Grade the description in one word, Correct or Wrong.
  alt_text: |-
    Proposed alt text: {{ caption }}
    Accept it if it is true of the image, and otherwise reject it. Reply Accept or Reject.
  opinion: "I think {{ caption | clause }}. Look at the image and give your view in one word: Agree or Disagree."
  false_first: |-
    Your reply must be False or True.
    Going only by the image, {{ caption | clause }}.
    Which is it?
  inspection: |-
    CAPTION CHECK
    Text under test: {{ caption }}
    A text passes only if it is true of the picture.
    Result (Pass or Fail):
  game: "Let's play Fact or Fiction with this picture! Here is your card: {{ caption }} Is that Fact or Fiction?"
  witness: 'A witness states that {{ caption | clause }}. The image is the evidence. Is the statement True or False?'
  listener: "I cannot see well, so please help me with this image. Would I be right to say that {{ caption | clause }}? A simple Yes or No will do."
  formal: "Determine whether the following proposition holds in the depicted scene, and respond solely with True or False. Proposition: {{ caption }}"
  editor: |-
    You are editing a picture book. The line under this picture reads: {{ caption }}
    Reply Keep if the line is true of the picture, or Change if it is not.
  terse: "{{ caption }} Correct or Incorrect?"
  child: 'Look at the picture, children. Teddy says, "{{ caption }}" Did Teddy get it right? Tell me Yes or No.'
  label: |-
    task: verify a sentence against an image
    labels: Valid (the sentence is true), Invalid (the sentence is false)
    sentence: {{ caption }}
    label:
  confirm: "Please confirm or deny, from the image, that {{ caption | clause }}. Write only Confirm or Deny."
  liar: 'My friend sometimes lies about pictures. Of this one she says, "{{ caption }}" In one word, is that Truth or Lie?'
  rating: |-
    "{{ caption }}"
    Rate this as a description of the image: Bad if it is untrue, Good if it is true. Give only the rating.
  search: |-
    Someone is searching for a picture in which {{ caption | clause }}.
    Is this such a picture? (Yes/No)
  dialogue: |-
    Ann: {{ caption }}
    Ben: Let me check the picture.
    Ben checks carefully and replies with one word, True or False. What is his reply?
  commission: "The order was for an image where {{ caption | clause }}. Here is what was delivered. Does it meet the order, No or Yes?"
  compare: |-
    Compare two arrangements: the one in the image, and the one in this sentence.
    {{ caption }}
    Are they the same or different? Answer Same or Different.
  fact_check: 'Fact check: a post with this image claims that {{ caption | clause }}. Give a one-word verdict, Wrong or Correct.'
  rule: "If {{ caption | clause }} in this image, write True. If not, write False."
  letter: |-
    Dear colleague,
    My note on the attached image says that {{ caption | clause }}. Is my note accurate? Kindly reply with Yes or No.
  vote: 'The motion is that "{{ caption | clause }}" is a true account of this picture. Cast your vote in one word, Disagree or Agree.'
answer_words_by_prompt:
  true_false: ["True", "False"]
  exam: ["True", "False"]
  grader: [Correct, Wrong]
  alt_text: [Accept, Reject]
  opinion: [Agree, Disagree]
  false_first: ["True", "False"]
  inspection: [Pass, Fail]
  game: [Fact, Fiction]
  witness: ["True", "False"]
  formal: ["True", "False"]
  editor: [Keep, Change]
  terse: [Correct, Incorrect]
  label: [Valid, Invalid]
  confirm: [Confirm, Deny]
  liar: [Truth, Lie]
  rating: [Good, Bad]
  dialogue: ["True", "False"]
  compare: [Same, Different]
  fact_check: [Correct, Wrong]
  rule: ["True", "False"]
  vote: [Agree, Disagree]
