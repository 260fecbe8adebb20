# Chosen on validation from results/trials.csv by scripts/publish.py.
adult: {}
dna: {optimizer.decrease: 0.0001, optimizer.lr: 0.015}
mushrooms: {optimizer.decrease: 0.001, optimizer.lr: 0.5}
nips: {optimizer.lr: 0.015}
