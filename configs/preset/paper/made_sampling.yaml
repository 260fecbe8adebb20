# Chosen on validation from results/trials.csv by scripts/publish.py.
adult: {model.masks: 8}
dna: {model.valid_masks: 32, optimizer.epsilon: 1.0e-05}
mushrooms: {model.masks: 16, optimizer.epsilon: 1.0e-05}
nips: {model.valid_masks: 32}
