# Chosen on validation from results/trials.csv by scripts/publish.py.
adult: {optimizer.lr: 0.016}
connect4: {optimizer.lr: 0.016, trainer.max_epochs: 200}
dna: {optimizer.lr: 0.00025}
mushrooms: {optimizer.lr: 0.016}
nips: {optimizer.lr: 0.00025, trainer.updates_per_epoch: 100}
ocr_letters: {trainer.max_epochs: 200}
web: {trainer.max_epochs: 200}
