# Chosen on validation from results/tuned_trials.csv by scripts/publish.py.
mnist: {model.activation: relu, optimizer.l1: 0.5, optimizer.l1_scale: 0.3, optimizer.lr: 0.002, trainer.average: 0.998,
  trainer.max_epochs: 7, trainer.members: 8}
