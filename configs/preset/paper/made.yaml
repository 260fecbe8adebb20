# Chosen on validation from results/trials.csv by scripts/publish.py.
adult: {}
connect4:
  model.activation: softplus
  model.hidden: [500, 500]
dna:
  model.activation: softplus
  model.hidden: [500, 500]
  optimizer.epsilon: 1.0e-05
mushrooms: {model.activation: softplus}
nips:
  model.activation: softplus
  model.hidden: [500, 500]
ocr_letters: {model.activation: softplus}
web: {}
