name: sugarcrepe
title: SugarCrepe
kind: minimal_pair
groups: [all]
description: Does a photograph match its caption better than a hard negative? A fixed sample of 420 of the 7,511 items.
intro:
  question: Does a photograph match its caption better than a near miss?
  example: |-
    [a photograph]
    A red kettle on a white stool.
    A white kettle on a red stool.
  answer: the caption that the photograph shows
source: https://github.com/RAIVNLab/sugar-crepe
licence: MIT; each picture is COCO's, under its own licence
citation: >-
  Hsieh, Zhang, Ma, Kembhavi & Krishna (2023). SugarCrepe: Fixing Hackable Benchmarks for Vision-Language
  Compositionality. NeurIPS.
loader: sugarcrepe
parameters: {per_category: 60, text: original}
data:
  - path: sugarcrepe/replace_obj.json
    url: https://raw.githubusercontent.com/RAIVNLab/sugar-crepe/0047054b243992f0fad63d6f64f7544862daf846/data/replace_obj.json
    sha256: 9d299600639947e9d15281a9ded1382b376cf4ea088a8d08a1314bfe76e81898
  - path: sugarcrepe/replace_att.json
    url: https://raw.githubusercontent.com/RAIVNLab/sugar-crepe/0047054b243992f0fad63d6f64f7544862daf846/data/replace_att.json
    sha256: 9fe55fd4c0a9ad1f85d486d9f6d0215b41f867eb025026e7f7b5ce44352545ee
  - path: sugarcrepe/replace_rel.json
    url: https://raw.githubusercontent.com/RAIVNLab/sugar-crepe/0047054b243992f0fad63d6f64f7544862daf846/data/replace_rel.json
    sha256: 356bcc2fc4c6aed3f4d9fd50acc58489bb1fe70c28791f9368d4cbf9ea39cdc9
  - path: sugarcrepe/swap_obj.json
    url: https://raw.githubusercontent.com/RAIVNLab/sugar-crepe/0047054b243992f0fad63d6f64f7544862daf846/data/swap_obj.json
    sha256: 073cdb8e253d053614e80710834d9773b09dbc1dd0a412f6f9492262caa1dcad
  - path: sugarcrepe/swap_att.json
    url: https://raw.githubusercontent.com/RAIVNLab/sugar-crepe/0047054b243992f0fad63d6f64f7544862daf846/data/swap_att.json
    sha256: 7a7ce04e5c4c80412b48c6f0c1347fb1a2f5d54c0be6aa429b64d390e442f8d0
  - path: sugarcrepe/add_obj.json
    url: https://raw.githubusercontent.com/RAIVNLab/sugar-crepe/0047054b243992f0fad63d6f64f7544862daf846/data/add_obj.json
    sha256: 1b9d76b93139a937b8dc1ada92a4f05ecc821bb3c291d752428bafadd4bb0682
  - path: sugarcrepe/add_att.json
    url: https://raw.githubusercontent.com/RAIVNLab/sugar-crepe/0047054b243992f0fad63d6f64f7544862daf846/data/add_att.json
    sha256: 012d88d729693d193760e6f3393b06a1cf874380a9db0062e937201199fe044d
image: "{{ filename }}"
image_download: {url: "http://images.cocodataset.org/val2017/{{ filename }}", folder: coco/val2017}
image_help: They are COCO's val2017 pictures. Name a folder or zip file that holds them with --image_dir.
better: "{{ caption }}"
worse: "{{ negative_caption }}"
pair_question: Which caption best describes the image?
classes: category
slices: category
prompts:
  bare: "{{ sentence }}"
  caption: "Caption: {{ sentence }}"
  photo: "A photo. {{ sentence }}"
  see: "What do you see? {{ sentence }}"
metrics:
  accuracy:
    description: the share of captions that fit better than their negative, averaged over the seven categories
    options: {balance: category}
  bare_replace_obj:
    where: {prompt: bare, category: replace_obj}
    human: 1
    published:
      Hsieh et al., all items: {CLIP ViT-B/32: 0.9092}
  bare_replace_att:
    where: {prompt: bare, category: replace_att}
    human: 0.99
    published:
      Hsieh et al., all items: {CLIP ViT-B/32: 0.8008}
  bare_replace_rel:
    where: {prompt: bare, category: replace_rel}
    human: 0.97
    published:
      Hsieh et al., all items: {CLIP ViT-B/32: 0.6920}
  bare_swap_obj:
    where: {prompt: bare, category: swap_obj}
    human: 0.99
    published:
      Hsieh et al., all items: {CLIP ViT-B/32: 0.6138}
  bare_swap_att:
    where: {prompt: bare, category: swap_att}
    human: 1
    published:
      Hsieh et al., all items: {CLIP ViT-B/32: 0.6396}
  bare_add_obj:
    where: {prompt: bare, category: add_obj}
    human: 0.99
    published:
      Hsieh et al., all items: {CLIP ViT-B/32: 0.7721}
  bare_add_att:
    where: {prompt: bare, category: add_att}
    human: 0.99
    published:
      Hsieh et al., all items: {CLIP ViT-B/32: 0.6879}
