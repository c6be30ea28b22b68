include: ../vsr/task.yaml
name: vsr_zeroshot
title: VSR zero-shot
version: 2
groups: [all]
description: VSR's zero-shot test split. 1,222 published items.
intro:
  question: Is a spatial caption true of a photograph, on VSR's zero-shot split?
  example: |-
    [a photograph of a kettle on a stool]
    The kettle is under the stool.
  answer: false
data:
  - path: vsr/zeroshot/test.jsonl
    url: https://raw.githubusercontent.com/cambridgeltl/visual-spatial-reasoning/b27a0af0ee1462d2b6b92c8c83e869d9254a241a/data/splits/zeroshot/test.jsonl
    sha256: 914d9156723b912d8f794b179248af865a68c5f81c9d8e3a21d007778cacaad4
  - path: vsr/rel_meta_category_dict.txt
    url: https://raw.githubusercontent.com/cambridgeltl/visual-spatial-reasoning/b27a0af0ee1462d2b6b92c8c83e869d9254a241a/analysis_scripts/rel_meta_category_dict.txt
    sha256: 49fbbefdb5377b866ece4e539cf2ec02967129e8a911d6dc9b126b3e2a3d3da5
metrics:
  accuracy:
    description: the share of captions judged rightly
    human: 0.954
    published:
      Liu et al., fine-tuned: {LXMERT: 0.612, ViLT: 0.63, VisualBERT: 0.51}
      Liu et al., frozen: {CLIP: 0.545}
  yes_rate:
    description: how often the answer is Yes
    use: answer_rate
    options: {answer: "Yes"}
  auroc:
    description: AUROC of the log-odds of Yes
    use: auroc
    options: {answer: "Yes"}
