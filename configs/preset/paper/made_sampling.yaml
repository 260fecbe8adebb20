# Chosen on validation from results/trials.csv by scripts/publish.py.
adult: {model.masks: 8}
connect4: {model.masks: 8, optimizer.epsilon: 1.0e-05}
dna: {model.valid_masks: 32, optimizer.epsilon: 1.0e-05}
mushrooms: {model.masks: 16, optimizer.epsilon: 1.0e-05}
nips: {model.activation: softplus, model.masks: 32, model.valid_masks: 32}
ocr_letters: {model.masks: 8, optimizer.epsilon: 1.0e-05}
web: {model.masks: 8, optimizer.epsilon: 1.0e-05}
