# Chosen on validation from results/trials.csv by scripts/publish.py.
adult: {model.alpha: 0.1}
connect4: {model.alpha: 1.0e-20}
dna: {model.alpha: 1.0e-20}
mushrooms: {model.alpha: 1.0e-20}
nips: {model.alpha: 0.1}
ocr_letters: {}
web: {}
