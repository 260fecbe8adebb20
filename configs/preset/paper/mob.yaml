# Chosen on validation from results/trials.csv by scripts/publish.py.
adult: {model.alpha: 0.3, model.components: 1024}
connect4: {model.components: 1024}
dna: {model.components: 1024}
mushrooms: {model.components: 256}
nips: {model.alpha: 0.3}
ocr_letters: {model.alpha: 0.3, model.components: 1024}
web: {model.alpha: 0.3, model.components: 512}
