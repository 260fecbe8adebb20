# UCI Parkinsons Telemonitoring (Tsanas and Little 2009, CC BY 4.0). The paper does not list its
# columns. These follow its rule: no discrete ones, and one of each pair correlated above 0.98.
format: csv
sep: ','
columns: [3, 4, 5, 7, 9, 10, 12, 14, 15, 16, 17, 18, 19, 20, 21]
url: https://archive.ics.uci.edu/ml/machine-learning-databases/parkinsons/telemonitoring
checksums:
  parkinsons_updrs.data: sha256:f2c7d5025dec4e92e7feae367a5f7ccf58789a10ac6b54bdf15976c599f9dd39
shape: [5875, 15]
fingerprint: 'b0c462cb14dd1d8d'
fold: 0
