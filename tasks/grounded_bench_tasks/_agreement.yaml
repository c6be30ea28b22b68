source: https://github.com/bingzhilee/contrastive_analysis
licence: none stated
citation: >-
  Li, Wisniewski & Crabbé (2023). Assessing the Capacity of Transformer to Abstract Syntactic Representations:
  A Contrastive Analysis Based on Long-distance Agreement. TACL 11. The English sentences are from Lakretz et al.
  (2019) and Arora, Jurafsky & Potts (2024).
groups: [linguistic, all]
loader: agreement
data:
  - path: english_agreement/nounpp.txt
    url: https://raw.githubusercontent.com/FAIRNS/Number_and_syntax_units_in_LSTM_LMs/3a6b54cd7b56256b50219fd1a5e31eddf2a4de00/Data/Stimuli/nounpp.txt
    sha256: 9a0e641d6c21cb6efa18dc8db6929bd15b125b2f9e6039ae2a30d4b7bb9b5fa9
  - path: english_agreement/syntaxgym.json
    url: https://raw.githubusercontent.com/aryamanarora/causalgym/0f3129ff3b6c5c8264892f30a25be25150ae9179/data/templates/syntaxgym.json
    sha256: 49d557b5970b7c6bad69d63d14399d19827751c993f1318c2633df2dd3e494a4
  - path: french_agreement/667_fix5_subj-que-v_aux.tab
    url: https://raw.githubusercontent.com/bingzhilee/contrastive_analysis/b32019f877846fc4dbd11242bc13d2c41c1e472b/data/probing/subj_v.aux_fix5/667_fix5_subj-que-v_aux.tab
    sha256: 837ae775b7b1df63c29dd3add6299a66cbabaff603b69977c05201323b9b23a6
  - path: french_agreement/fix5_ante-adp-noun.tab
    url: https://raw.githubusercontent.com/bingzhilee/contrastive_analysis/b32019f877846fc4dbd11242bc13d2c41c1e472b/data/probing/obj-pp_fix5/fix5_ante-adp-noun.tab
    sha256: c315df37b8deccf62fb5c38cc2fb6014740391b8b55c6bc01ed7ef3eb49418de
dyad: [lemma, other_lemma]
classes: group
