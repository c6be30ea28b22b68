include: ../_captions.yaml
name: vsr
title: VSR
version: 2
groups: [core, all]
description: Is a spatial caption true of a photograph? 2,195 published items.
intro:
  question: Is a spatial caption true of a photograph?
  example: |-
    [a photograph of a kettle on a stool]
    The kettle is under the stool.
  answer: false
source: https://github.com/cambridgeltl/visual-spatial-reasoning
licence: Apache-2.0; each picture is COCO's, under its own licence
citation: Liu, Emerson & Collier (2023). Visual Spatial Reasoning.
loader: vsr
data:
  - path: vsr/random/test.jsonl
    url: https://raw.githubusercontent.com/cambridgeltl/visual-spatial-reasoning/b27a0af0ee1462d2b6b92c8c83e869d9254a241a/data/splits/random/test.jsonl
    sha256: 8ade82a0b93ac9dc1e53f6cf1f11e9d5536776a3715102b6b4d27d4f81d551cc
  - path: vsr/rel_meta_category_dict.txt
    url: https://raw.githubusercontent.com/cambridgeltl/visual-spatial-reasoning/b27a0af0ee1462d2b6b92c8c83e869d9254a241a/analysis_scripts/rel_meta_category_dict.txt
    sha256: 49fbbefdb5377b866ece4e539cf2ec02967129e8a911d6dc9b126b3e2a3d3da5
image: "{{ image }}"
image_download: {url: "{{ image_link }}", folder: vsr/images}
image_help: They are COCO 2017 pictures. Name a folder or zip file that holds them with --image_dir.
slices: [category, relation]
metrics:
  accuracy:
    description: the share of captions judged rightly
    human: 0.954
    published:
      Liu et al., fine-tuned: {LXMERT: 0.701, ViLT: 0.693, VisualBERT: 0.552}
      Liu et al., frozen: {CLIP: 0.56}
  yes_rate:
    description: how often the answer is Yes
    use: answer_rate
    options: {answer: "Yes"}
  auroc:
    description: AUROC of the log-odds of Yes
    use: auroc
    options: {answer: "Yes"}
