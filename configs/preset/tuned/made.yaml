# Chosen on validation from results/tuned_trials.csv by scripts/publish.py.
adult:
  model.hidden: [250]
  optimizer.l1: 3.5
  optimizer.lr: 0.02
  trainer.members: 10
connect4:
  model.hidden: [1000]
  model.ordering: natural
  optimizer.l1: 2.5
  trainer.members: 3
dna:
  model.hidden: [180]
  optimizer.l1: 14.0
  optimizer.lr: 0.05
  trainer.members: 16
mnist:
  model.dropout: 0.2
  model.hidden: [2000]
  model.ordering: greedy
  optimizer.l1: 1.5
  optimizer.lr: 0.003
  trainer.average: 0.998
  trainer.max_epochs: 8
mushrooms:
  model.hidden: [250]
  model.ordering: greedy
  optimizer.lr: 0.02
  trainer.members: 12
nips:
  model.activation: tanh
  model.direct: false
  model.dropout: 0.4
  model.hidden: [1500]
  optimizer.l1: 2.5
  optimizer.l1_scale: null
  optimizer.lr: 0.003
  trainer.members: 16
ocr_letters:
  model.dropout: 0.2
  model.hidden: [2000]
  model.ordering: greedy
  optimizer.l1: 0.7
  optimizer.lr: 0.005
  trainer.members: 2
  trainer.patience: 2
  trainer.tolerance: 0.03
web:
  model.hidden: [300]
  optimizer.l1: 2.0
  trainer.members: 10
  trainer.patience: 2
