# Chosen on validation from results/trials.csv by scripts/publish.py.
adult: {}
connect4: {optimizer.lr: 0.1}
dna: {optimizer.decrease: 0.0001, optimizer.lr: 0.02}
mushrooms: {optimizer.decrease: 0.0001, optimizer.lr: 0.2}
nips: {optimizer.decrease: 0.0001, optimizer.lr: 0.02}
ocr_letters: {optimizer.decrease: 0.0001}
web: {optimizer.decrease: 0.0001, optimizer.lr: 0.02}
