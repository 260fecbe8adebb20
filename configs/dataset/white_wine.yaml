# UCI Wine Quality, white (Cortez et al. 2009, CC BY 4.0), without the grade.
format: csv
sep: ';'
columns: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
url: https://archive.ics.uci.edu/ml/machine-learning-databases/wine-quality
checksums:
  winequality-white.csv: sha256:76c3f809815c17c07212622f776311faeb31e87610d52c26d87d6e361b169836
shape: [4898, 11]
fingerprint: '18adc428c1a5d7a9'
fold: 0
