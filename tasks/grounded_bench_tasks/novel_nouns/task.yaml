include: ../_novel_words.yaml
name: novel_nouns
title: Novel nouns
kind: novel_nouns
version: 1
description: Two new nouns are taught in one structure. Are they expected in their roles in the others?
intro:
  question: Does a newly taught noun keep its role in other structures?
  example: |-
    Taught: We sprayed the thax onto the gorx.
    It was the ___ that the shed was sprayed with.
  answer: thax
loader: novel_nouns
data:
  - path: novel_words/syn_spray_spray_ext.data
    url: https://raw.githubusercontent.com/clay-lab/structural-alternations/bcfbb809d7377a93bcb081dd4735b61a780e4ee8/data/syn_spray_spray_ext.data
    sha256: dfe5f1f7e1a1b787a14cbb352ba6a8a3f7cfce5162d7f96328ed2312b2f49484
  - path: novel_words/syn_spray_spray_ext.yaml
    url: https://raw.githubusercontent.com/clay-lab/structural-alternations/bcfbb809d7377a93bcb081dd4735b61a780e4ee8/conf/data/syn_spray_spray_ext.yaml
    sha256: 49e069b9eff5ef94632864c8250a6d1703700cffa4a3a47df52838e67ba3edc8
  - path: novel_words/sl_theme-object_spray_active.yaml
    url: https://raw.githubusercontent.com/clay-lab/structural-alternations/bcfbb809d7377a93bcb081dd4735b61a780e4ee8/conf/tuning/sl_theme-object_spray_active.yaml
    sha256: a443f88753735723ed3d32b928cfe163e4100a8e763bc4b982a188f04e3b0ea8
  - path: novel_words/sl_goal-object_spray_active.yaml
    url: https://raw.githubusercontent.com/clay-lab/structural-alternations/bcfbb809d7377a93bcb081dd4735b61a780e4ee8/conf/tuning/sl_goal-object_spray_active.yaml
    sha256: 34dc30e2f17ba21a314608e09c91b2093640fafee561649a47af454aaa5d6007
  - path: novel_words/syn_load_load_ext.data
    url: https://raw.githubusercontent.com/clay-lab/structural-alternations/bcfbb809d7377a93bcb081dd4735b61a780e4ee8/data/syn_load_load_ext.data
    sha256: 24408047a9dbe391f912dad3354944bab7e42af23b6ad440b4a8e8e051b25569
  - path: novel_words/syn_load_load_ext.yaml
    url: https://raw.githubusercontent.com/clay-lab/structural-alternations/bcfbb809d7377a93bcb081dd4735b61a780e4ee8/conf/data/syn_load_load_ext.yaml
    sha256: 5965e1abb46b4f8db8cc0adb660df43efd73ccc92c743658489ed93c0de77272
  - path: novel_words/sl_theme-object_load_active.yaml
    url: https://raw.githubusercontent.com/clay-lab/structural-alternations/bcfbb809d7377a93bcb081dd4735b61a780e4ee8/conf/tuning/sl_theme-object_load_active.yaml
    sha256: fcf5b5726c8126154ca68f41b5fb759d36872c48c4fd9544ece6707fc7fb44f4
  - path: novel_words/sl_goal-object_load_active.yaml
    url: https://raw.githubusercontent.com/clay-lab/structural-alternations/bcfbb809d7377a93bcb081dd4735b61a780e4ee8/conf/tuning/sl_goal-object_load_active.yaml
    sha256: 0cd69b2eba9fe8d75c97afe03f3c0ce528b56426ccfc3845f0c15b8ae85817b3
parameters: {steps: 70, rate: 0.001}
slices: [voice, order, tuning]
tags: tested
metrics:
  accuracy:
    description: the share of slots, in structures not taught, in which the expected new noun beats the other
    where: {tested: other}
    options: {partly: true}
    floor: 0.5
  thax:
    description: slots that expect the theme, thax
    where: {tested: other, question: thax}
    options: {partly: true}
    floor: 0.5
    published:
      Wilson et al.: {BERT: 0.87, RoBERTa: 0.77, DistilBERT: 0.76}
  gorx:
    description: slots that expect the goal, gorx
    where: {tested: other, question: gorx}
    options: {partly: true}
    floor: 0.5
    published:
      Wilson et al.: {BERT: 0.91, RoBERTa: 0.85, DistilBERT: 0.89}
  same_order:
    description: the two nouns stand in the order that was taught
    where: {tested: other, order: same}
    options: {partly: true}
    floor: 0.5
    published:
      Wilson et al.: {BERT: 0.93, RoBERTa: 0.83, DistilBERT: 0.88}
  reversed_order:
    description: the two nouns stand in the other order
    where: {tested: other, order: reversed}
    options: {partly: true}
    floor: 0.5
    published:
      Wilson et al.: {BERT: 0.86, RoBERTa: 0.79, DistilBERT: 0.78}
  taught_structure:
    description: new sentences in the structure that was taught
    where: {tested: taught}
    options: {partly: true}
    floor: 0.5
