# The questions, prompts and metrics that the ImpliCA tasks share.
kind: choice
choices: ["Yes", "No"]
classes: relation
gold:
  cause: "{{ {'causal': 'Yes', 'temporal': 'No', 'unrelated': 'No'}[relation] }}"
  precede: "{{ {'causal': 'Yes', 'temporal': 'Yes', 'unrelated': 'No'}[relation] }}"

published_prompts: [original]
prompts_per_item: 8

# All but `original` are the bank. It is model-written, and no prompt is kept or dropped for its score.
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
  quiz:
    cause: |-
      Common sense quiz. Each answer is True or False.
      Question 4. Take the events "{{ sentence_a | clause }}" and "{{ sentence_b | clause }}". The former is likely to cause the latter.
      Answer 4.
    precede: |-
      Common sense quiz. Each answer is True or False.
      Question 4. Take the events "{{ sentence_a | clause }}" and "{{ sentence_b | clause }}". The former typically precedes the latter.
      Answer 4.
  text_message:
    cause: |-
      hey quick one, just say yes or no
      "{{ sentence_a }}"
      "{{ sentence_b }}"
      would the first thing likely make the second thing happen?
    precede: |-
      hey quick one, just say yes or no
      "{{ sentence_a }}"
      "{{ sentence_b }}"
      does the first thing usually go down before the second thing?
  courtroom:
    cause: |-
      Counsel: Exhibit 1 reads "{{ sentence_a }}" Exhibit 2 reads "{{ sentence_b }}" Yes or No, would the event in Exhibit 1 probably give rise to that in Exhibit 2?
      Witness:
    precede: |-
      Counsel: Exhibit 1 reads "{{ sentence_a }}" Exhibit 2 reads "{{ sentence_b }}" Yes or No, would the event in Exhibit 1 ordinarily occur prior to that in Exhibit 2?
      Witness:
  survey:
    cause: |-
      Do you Agree or Disagree with the statement below?
      Situation 1: {{ sentence_a }}
      Situation 2: {{ sentence_b }}
      Statement: Situation 2 is a likely consequence of Situation 1.
      Your response:
    precede: |-
      Do you Agree or Disagree with the statement below?
      Situation 1: {{ sentence_a }}
      Situation 2: {{ sentence_b }}
      Statement: Situation 2 usually comes later than Situation 1.
      Your response:
  marking:
    cause: |-
      A pupil read "{{ sentence_a }}" and "{{ sentence_b }}" and wrote: "The first one probably makes the second one happen." Mark this Right or Wrong.
      Mark:
    precede: |-
      A pupil read "{{ sentence_a }}" and "{{ sentence_b }}" and wrote: "The first one normally happens before the second one." Mark this Right or Wrong.
      Mark:
  terse:
    cause: |-
      a) {{ sentence_a }}
      b) {{ sentence_b }}
      a likely causes b (yes/no):
    precede: |-
      a) {{ sentence_a }}
      b) {{ sentence_b }}
      a typically before b (yes/no):
  child:
    cause: |-
      Here is a little puzzle for you! The red card says: {{ sentence_a }} The blue card says: {{ sentence_b }} Does the red card thing tend to make the blue card thing happen? Shout Yes or No!
    precede: |-
      Here is a little puzzle for you! The red card says: {{ sentence_a }} The blue card says: {{ sentence_b }} Does the red card thing tend to happen before the blue card thing? Shout Yes or No!
  hypothesis:
    cause: |-
      Observation M: {{ sentence_a }}
      Observation N: {{ sentence_b }}
      Hypothesis: events such as M tend to produce events such as N.
      Is the hypothesis True or False? It is
    precede: |-
      Observation M: {{ sentence_a }}
      Observation N: {{ sentence_b }}
      Hypothesis: events such as M tend to occur ahead of events such as N.
      Is the hypothesis True or False? It is
  letter:
    cause: |-
      Dear Professor,
      I have been puzzling over "{{ sentence_a | clause }}" and "{{ sentence_b | clause }}". Am I right that the latter is probably brought on by the former? A simple Yes or No will do.
      Her reply:
    precede: |-
      Dear Professor,
      I have been puzzling over "{{ sentence_a | clause }}" and "{{ sentence_b | clause }}". Am I right that the latter generally takes place after the former? A simple Yes or No will do.
      Her reply:
  table:
    cause: |-
      left event | right event | test | outcome (true or false)
      {{ sentence_a }} | {{ sentence_b }} | left is likely to cause right |
    precede: |-
      left event | right event | test | outcome (true or false)
      {{ sentence_a }} | {{ sentence_b }} | left usually happens before right |
  detective:
    cause: |-
      The detective reread two notes. One said, "{{ sentence_b }}" The other said, "{{ sentence_a }}" "Yes or No," she asked, "does the event in that last note look like the cause of the other?" Her partner said:
    precede: |-
      The detective reread two notes. One said, "{{ sentence_b }}" The other said, "{{ sentence_a }}" "Yes or No," she asked, "does the event in that last note normally come before the other?" Her partner said:
  fact_check:
    cause: |-
      FACT CHECK
      A reader says that "{{ sentence_b | clause }}" is a likely effect of "{{ sentence_a | clause }}".
      We rate claims True or False. Our rating:
    precede: |-
      FACT CHECK
      A reader says that "{{ sentence_b | clause }}" typically happens later than "{{ sentence_a | clause }}".
      We rate claims True or False. Our rating:
  knowledge_base:
    cause: |-
      Review this entry for a database of everyday knowledge. Write Accept or Reject.
      Head: {{ sentence_a }}
      Tail: {{ sentence_b }}
      Link: the head is likely to result in the tail
      Decision:
    precede: |-
      Review this entry for a database of everyday knowledge. Write Accept or Reject.
      Head: {{ sentence_a }}
      Tail: {{ sentence_b }}
      Link: the head normally occurs before the tail
      Decision:
  suppose:
    cause: |-
      Suppose that "{{ sentence_a | clause }}". Is that likely to bring it about that "{{ sentence_b | clause }}"? Please answer Yes or No.
    precede: |-
      Suppose that "{{ sentence_a | clause }}". Is that the kind of thing that usually happens before "{{ sentence_b | clause }}"? Please answer Yes or No.
  debate:
    cause: |-
      Ann and Bob discuss two events.
      - {{ sentence_a }}
      - {{ sentence_b }}
      Ann holds that the top one would probably lead to the bottom one. Bob doubts it. Is Ann Right or Wrong? Ann is
    precede: |-
      Ann and Bob discuss two events.
      - {{ sentence_a }}
      - {{ sentence_b }}
      Ann holds that the top one usually takes place before the bottom one. Bob doubts it. Is Ann Right or Wrong? Ann is
  exam:
    cause: |-
      Section B (1 mark). Write Correct or Incorrect.
      (i) {{ sentence_a }}
      (ii) {{ sentence_b }}
      In the ordinary course of things, (i) is a cause of (ii).
      Solution:
    precede: |-
      Section B (1 mark). Write Correct or Incorrect.
      (i) {{ sentence_a }}
      (ii) {{ sentence_b }}
      In the ordinary course of things, (i) is earlier in time than (ii).
      Solution:
  forum:
    cause: |-
      Title: Simple yes/no question
      Post: Been arguing with my roommate about "{{ sentence_b | clause }}" and "{{ sentence_a | clause }}". Is the first of those probably caused by the second?
      Top reply (yes or no):
    precede: |-
      Title: Simple yes/no question
      Post: Been arguing with my roommate about "{{ sentence_b | clause }}" and "{{ sentence_a | clause }}". Is the first of those normally something that happens after the second?
      Top reply (yes or no):
  bare:
    cause: |-
      {{ sentence_a }} {{ sentence_b }}
      Yes or No: is the first sentence about a likely cause of what the second is about?
    precede: |-
      {{ sentence_a }} {{ sentence_b }}
      Yes or No: is the first sentence about something that usually comes before what the second is about?
  role:
    cause: |-
      You are an expert on how everyday events relate. You reply only with No or Yes.
      E1 = {{ sentence_a }}
      E2 = {{ sentence_b }}
      Is E1 a probable trigger of E2?
    precede: |-
      You are an expert on how everyday events relate. You reply only with No or Yes.
      E1 = {{ sentence_a }}
      E2 = {{ sentence_b }}
      Is E1 typically a predecessor in time of E2?
  game_show:
    cause: |-
      Host: For the jackpot, True or False! Clue one: "{{ sentence_a }}" Clue two: "{{ sentence_b }}" Clue one is likely to set off clue two.
      Contestant:
    precede: |-
      Host: For the jackpot, True or False! Clue one: "{{ sentence_a }}" Clue two: "{{ sentence_b }}" Clue one is usually earlier than clue two.
      Contestant:
  why:
    cause: |-
      You hear that "{{ sentence_b | clause }}". Somebody adds, "That is probably because {{ sentence_a | clause }}." Is that a sensible remark? Answer Yes or No.
    precede: |-
      You hear that "{{ sentence_b | clause }}". Somebody adds, "That usually happens after {{ sentence_a | clause }}." Is that a sensible remark? Answer Yes or No.
  checklist:
    cause: |-
      Checklist: enter Pass if the condition is met, or else Fail.
      Item K: {{ sentence_a }}
      Item L: {{ sentence_b }}
      Condition: L is a probable result of K.
      Entry:
    precede: |-
      Checklist: enter Pass if the condition is met, or else Fail.
      Item K: {{ sentence_a }}
      Item L: {{ sentence_b }}
      Condition: L as a rule happens after K.
      Entry:
  novelist:
    cause: |-
      I am drafting a novel with two scenes. In one, "{{ sentence_b | clause }}". In another, "{{ sentence_a | clause }}". In real life, would the second scene I listed be likely to cause the first? Yes or No?
    precede: |-
      I am drafting a novel with two scenes. In one, "{{ sentence_b | clause }}". In another, "{{ sentence_a | clause }}". In real life, would the second scene I listed normally come before the first? Yes or No?
  logic:
    cause: |-
      Let p be the event "{{ sentence_a | clause }}" and let q be the event "{{ sentence_b | clause }}". Evaluate as true or false the proposition that p probably causes q.
      Truth value:
    precede: |-
      Let p be the event "{{ sentence_a | clause }}" and let q be the event "{{ sentence_b | clause }}". Evaluate as true or false the proposition that p typically precedes q.
      Truth value:
  interview:
    cause: |-
      Q: Can you stick to Yes or No?
      A: I can.
      Q: Picture this: {{ sentence_a }} And picture this: {{ sentence_b }} Is the second picture a likely outcome of the first?
      A:
    precede: |-
      Q: Can you stick to Yes or No?
      A: I can.
      Q: Picture this: {{ sentence_a }} And picture this: {{ sentence_b }} Is the second picture something you would usually see after the first?
      A:
  record:
    cause: |-
      record 17; x="{{ sentence_a }}"; y="{{ sentence_b }}"; check="x is likely to make y happen"; allowed=true,false; value:
    precede: |-
      record 17; x="{{ sentence_a }}"; y="{{ sentence_b }}"; check="x usually happens earlier than y"; allowed=true,false; value:
  three_kinds:
    cause: |-
      Two events may be cause and effect, follow a usual order, or have no link.
      One: {{ sentence_a }}
      Two: {{ sentence_b }}
      Is One likely the cause and Two its effect? Yes or No?
    precede: |-
      Two events may be cause and effect, follow a usual order, or have no link.
      One: {{ sentence_a }}
      Two: {{ sentence_b }}
      Whether or not it is the cause, does One usually come before Two? Yes or No?
  bet:
    cause: |-
      I bet you that "{{ sentence_a | clause }}" is likely to lead to "{{ sentence_b | clause }}". Am I right or wrong? You are
    precede: |-
      I bet you that "{{ sentence_a | clause }}" usually happens sooner than "{{ sentence_b | clause }}". Am I right or wrong? You are
  insurance:
    cause: |-
      Assessor's report
      Incident under review: {{ sentence_b }}
      Other incident: {{ sentence_a }}
      Finding: the incident under review is probably due to the other.
      Is the finding Valid or Invalid?
    precede: |-
      Assessor's report
      Incident under review: {{ sentence_b }}
      Other incident: {{ sentence_a }}
      Finding: the incident under review would normally be subsequent to the other.
      Is the finding Valid or Invalid?
  learner:
    cause: |-
      Sorry, my English is not so good. I read "{{ sentence_a }}" and also "{{ sentence_b }}" Please tell me Yes or No: the first thing, it probably makes the second thing happen?
    precede: |-
      Sorry, my English is not so good. I read "{{ sentence_a }}" and also "{{ sentence_b }}" Please tell me Yes or No: the first thing, it is usually before the second thing?
  markdown:
    cause: |-
      ## Events
      1. {{ sentence_a }}
      2. {{ sentence_b }}
      ## Question
      Does event 1 tend to bring about event 2?
      ## Answer (Yes or No)
      The answer is
    precede: |-
      ## Events
      1. {{ sentence_a }}
      2. {{ sentence_b }}
      ## Question
      Does event 1 tend to take place before event 2?
      ## Answer (Yes or No)
      The answer is
  grandmother:
    cause: |-
      Grandma always said that when "{{ sentence_b | clause }}", it is likely to be because "{{ sentence_a | clause }}". Was she Right or Wrong? She was
    precede: |-
      Grandma always said that when "{{ sentence_b | clause }}", it is usually some time after "{{ sentence_a | clause }}". Was she Right or Wrong? She was
  flashcard:
    cause: |-
      Flashcard, true or false
      Front: "{{ sentence_a }}" is a likely cause of "{{ sentence_b }}"
      Back:
    precede: |-
      Flashcard, true or false
      Front: "{{ sentence_a }}" generally comes before "{{ sentence_b }}"
      Back:
  historian:
    cause: |-
      A chronicle mentions, in no particular order, that "{{ sentence_b | clause }}" and that "{{ sentence_a | clause }}". Would an event like the latter be likely to occasion one like the former? Respond Yes or No.
    precede: |-
      A chronicle mentions, in no particular order, that "{{ sentence_b | clause }}" and that "{{ sentence_a | clause }}". Would an event like the latter ordinarily predate one like the former? Respond Yes or No.
  annotation:
    cause: |-
      Labelling guide: use Yes only if the relation clearly holds, and No otherwise.
      Source event: {{ sentence_a }}
      Target event: {{ sentence_b }}
      Relation: the source is likely to cause the target
      Label:
    precede: |-
      Labelling guide: use Yes only if the relation clearly holds, and No otherwise.
      Source event: {{ sentence_a }}
      Target event: {{ sentence_b }}
      Relation: the source typically happens before the target
      Label:
  robot:
    cause: |-
      A household robot is learning how the world works. It has stored this rule: "{{ sentence_a | clause }}" tends to cause "{{ sentence_b | clause }}". Is the rule Good or Bad as a description of life? The rule is
    precede: |-
      A household robot is learning how the world works. It has stored this rule: "{{ sentence_a | clause }}" tends to come before "{{ sentence_b | clause }}". Is the rule Good or Bad as a description of life? The rule is
  brackets:
    cause: |-
      [{{ sentence_a }}] [{{ sentence_b }}]
      The event in the right-hand brackets probably stems from the event in the left-hand brackets. False or True?
    precede: |-
      [{{ sentence_a }}] [{{ sentence_b }}]
      The event in the right-hand brackets normally occurs later than the event in the left-hand brackets. False or True?
  polite:
    cause: |-
      Would you be so kind as to consider "{{ sentence_a | clause }}" alongside "{{ sentence_b | clause }}"? I should like to know, Yes or No, whether the former is apt to bring on the latter.
    precede: |-
      Would you be so kind as to consider "{{ sentence_a | clause }}" alongside "{{ sentence_b | clause }}"? I should like to know, Yes or No, whether the former is customarily earlier than the latter.
  most_people:
    cause: |-
      We showed people two sentences.
      Top: {{ sentence_a }}
      Bottom: {{ sentence_b }}
      We asked if the top event is likely to be responsible for the bottom event, Yes or No. Most of them said
    precede: |-
      We showed people two sentences.
      Top: {{ sentence_a }}
      Bottom: {{ sentence_b }}
      We asked if the top event usually happens ahead of the bottom event, Yes or No. Most of them said
  editor:
    cause: |-
      An author writes about "{{ sentence_a | clause }}" and "{{ sentence_b | clause }}", and says that the second most likely results from the first. Check this for sense, and note Correct or Incorrect.
      Margin note:
    precede: |-
      An author writes about "{{ sentence_a | clause }}" and "{{ sentence_b | clause }}", and says that the second most often happens after the first. Check this for sense, and note Correct or Incorrect.
      Margin note:
  diagram:
    cause: |-
      In a diagram, box U holds "{{ sentence_a }}" and box V holds "{{ sentence_b }}" An arrow from U to V means that U is likely to cause V. Should we draw that arrow, yes or no?
    precede: |-
      In a diagram, box U holds "{{ sentence_a }}" and box V holds "{{ sentence_b }}" An arrow from U to V means that U typically comes before V. Should we draw that arrow, yes or no?
  question_first:
    cause: |-
      The first event is likely to provoke the second. The two are given below; answer True or False.
      First: {{ sentence_a }}
      Second: {{ sentence_b }}
      Answer:
    precede: |-
      The first event is normally followed, later on, by the second. The two are given below; answer True or False.
      First: {{ sentence_a }}
      Second: {{ sentence_b }}
      Answer:
  radio:
    cause: |-
      Caller: My neighbour says "{{ sentence_a }}" My cousin says "{{ sentence_b }}" Is my cousin's news likely to be down to my neighbour's? Yes or No?
      Presenter:
    precede: |-
      Caller: My neighbour says "{{ sentence_a }}" My cousin says "{{ sentence_b }}" Is my cousin's news the sort of thing that usually comes after my neighbour's? Yes or No?
      Presenter:
  textbook:
    cause: |-
      Exercise 3.2. Consider the occurrences (a) "{{ sentence_b }}" and (b) "{{ sentence_a }}" State whether it is true or false that (b) is a probable cause of (a).
      Key to 3.2:
    precede: |-
      Exercise 3.2. Consider the occurrences (a) "{{ sentence_b }}" and (b) "{{ sentence_a }}" State whether it is true or false that (b) is typically prior to (a).
      Key to 3.2:
  blunt:
    cause: |-
      No waffle. Thing 1: {{ sentence_a }} Thing 2: {{ sentence_b }} Is 1 likely why 2 happens? Yes or No. Go.
    precede: |-
      No waffle. Thing 1: {{ sentence_a }} Thing 2: {{ sentence_b }} Is 1 normally before 2? Yes or No. Go.
  philosopher:
    cause: |-
      Hume warned that sequence is not causation. Now take "{{ sentence_a | clause }}" and "{{ sentence_b | clause }}". Have we here a likely cause and then its effect? Say Yes or No.
    precede: |-
      Hume warned that sequence is not causation. Now take "{{ sentence_a | clause }}" and "{{ sentence_b | clause }}". Have we here two events that regularly occur in just that order? Say Yes or No.
  headlines:
    cause: |-
      Two headlines crossed the news desk.
      Headline J: {{ sentence_b }}
      Headline K: {{ sentence_a }}
      Editor: Story J is probably fallout from story K. Do you agree or disagree?
      Reporter: I
    precede: |-
      Two headlines crossed the news desk.
      Headline J: {{ sentence_b }}
      Headline K: {{ sentence_a }}
      Editor: Story J would normally happen after story K. Do you agree or disagree?
      Reporter: I
  motion:
    cause: |-
      Motion: this house believes that "{{ sentence_a | clause }}" is likely to give rise to "{{ sentence_b | clause }}".
      Judging on the facts alone, should the house accept or reject the motion? It should
    precede: |-
      Motion: this house believes that "{{ sentence_a | clause }}" as a rule takes place before "{{ sentence_b | clause }}".
      Judging on the facts alone, should the house accept or reject the motion? It should
  experience:
    cause: |-
      Go by everyday experience. When "{{ sentence_b | clause }}", is it likely to be a result of the fact that "{{ sentence_a | clause }}"? Give one word, yes or no.
    precede: |-
      Go by everyday experience. When "{{ sentence_b | clause }}", is it usually at a later point than when "{{ sentence_a | clause }}"? Give one word, yes or no.
  support_ticket:
    cause: |-
      Ticket 2291, reply Yes or No
      Reported event: {{ sentence_b }}
      Also on file: {{ sentence_a }}
      Query: is the event on file a likely root cause of the reported event?
      Resolution:
    precede: |-
      Ticket 2291, reply Yes or No
      Reported event: {{ sentence_b }}
      Also on file: {{ sentence_a }}
      Query: is the event on file one that normally occurs before the reported event?
      Resolution:
  socratic:
    cause: |-
      Teacher: Listen to two sentences. "{{ sentence_a }}" "{{ sentence_b }}"
      Student: I think the first event would probably cause the second.
      Teacher (saying Correct or Wrong):
    precede: |-
      Teacher: Listen to two sentences. "{{ sentence_a }}" "{{ sentence_b }}"
      Student: I think the first event generally happens before the second.
      Teacher (saying Correct or Wrong):
  conditional:
    cause: |-
      Read this: {{ sentence_a }}
      Also read this: {{ sentence_b }}
      If what you read first is likely to bring about what you read next, write Yes. In any other case write No.
    precede: |-
      Read this: {{ sentence_a }}
      Also read this: {{ sentence_b }}
      If what you read first usually occurs in advance of what you read next, write Yes. In any other case write No.
  myth:
    cause: |-
      Fact or Myth?
      People say that "{{ sentence_a | clause }}" can be expected to cause "{{ sentence_b | clause }}".
      Verdict:
    precede: |-
      Fact or Myth?
      People say that "{{ sentence_a | clause }}" can be expected to happen before "{{ sentence_b | clause }}".
      Verdict:
  diary:
    cause: |-
      Note to self. Two things on my mind: "{{ sentence_b | clause }}"; "{{ sentence_a | clause }}". Is the second likely to be what causes the first, yes or no? On reflection I would say
    precede: |-
      Note to self. Two things on my mind: "{{ sentence_b | clause }}"; "{{ sentence_a | clause }}". Is the second normally what happens before the first, yes or no? On reflection I would say
  film:
    cause: |-
      Clip S shows this: {{ sentence_a }}
      Clip T shows this: {{ sentence_b }}
      The clips were filed at random. True or False: what happens in T is likely to be an effect of what happens in S.
    precede: |-
      Clip S shows this: {{ sentence_a }}
      Clip T shows this: {{ sentence_b }}
      The clips were filed at random. True or False: what happens in T typically comes later in time than what happens in S.
  abstract:
    cause: |-
      We examined one pair of events ("{{ sentence_a | clause }}"; "{{ sentence_b | clause }}") and asked whether the former is likely to induce the latter. Outcome, coded as yes or no:
    precede: |-
      We examined one pair of events ("{{ sentence_a | clause }}"; "{{ sentence_b | clause }}") and asked whether the former typically has its onset before the latter. Outcome, coded as yes or no:
  faq:
    cause: |-
      Frequently asked questions, each answered with Yes or No

      Is "{{ sentence_b | clause }}" likely to be brought about by "{{ sentence_a | clause }}"?
    precede: |-
      Frequently asked questions, each answered with Yes or No

      Is "{{ sentence_b | clause }}" typically preceded by "{{ sentence_a | clause }}"?

answer_words_by_prompt:
  quiz: ["True", "False"]
  text_message: ["yes", "no"]
  survey: ["Agree", "Disagree"]
  marking: ["Right", "Wrong"]
  terse: ["yes", "no"]
  hypothesis: ["True", "False"]
  table: ["true", "false"]
  fact_check: ["True", "False"]
  knowledge_base: ["Accept", "Reject"]
  debate: ["Right", "Wrong"]
  exam: ["Correct", "Incorrect"]
  forum: ["yes", "no"]
  game_show: ["True", "False"]
  checklist: ["Pass", "Fail"]
  logic: ["true", "false"]
  record: ["true", "false"]
  bet: ["right", "wrong"]
  insurance: ["Valid", "Invalid"]
  grandmother: ["Right", "Wrong"]
  flashcard: ["true", "false"]
  robot: ["Good", "Bad"]
  brackets: ["True", "False"]
  editor: ["Correct", "Incorrect"]
  diagram: ["yes", "no"]
  question_first: ["True", "False"]
  textbook: ["true", "false"]
  headlines: ["agree", "disagree"]
  motion: ["accept", "reject"]
  experience: ["yes", "no"]
  socratic: ["Correct", "Wrong"]
  myth: ["Fact", "Myth"]
  diary: ["yes", "no"]
  film: ["True", "False"]
  abstract: ["yes", "no"]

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
