# Chosen on validation from results/trials.csv by scripts/publish.py.
adult: {model.activation: softplus}
dna:
  model.activation: softplus
  model.hidden: [500, 500]
  optimizer.epsilon: 1.0e-05
mushrooms:
  model.activation: softplus
  model.hidden: [500, 500]
  optimizer.epsilon: 1.0e-05
nips:
  model.activation: softplus
  model.hidden: [500, 500]
