# Chosen on validation from results/tuned_trials.csv by scripts/publish.py.
adult: {trainer.members: 6}
dna:
  model.hidden: [180]
  optimizer.l1: 8.0
  optimizer.lr: 0.015
  trainer.members: 12
mushrooms: {optimizer.l1: 1.5, optimizer.lr: 0.015, trainer.members: 8}
nips: {optimizer.l1: 1.0, optimizer.lr: 0.002, trainer.members: 8}
