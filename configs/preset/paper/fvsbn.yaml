# Chosen on validation from results/trials.csv by scripts/publish.py.
adult: {}
connect4: {}
dna: {optimizer.decrease: 0.0001, optimizer.lr: 0.015}
mushrooms: {optimizer.decrease: 0.001, optimizer.lr: 0.5}
nips: {optimizer.lr: 0.015}
ocr_letters: {optimizer.decrease: 0.0001, optimizer.lr: 0.015}
web: {}
