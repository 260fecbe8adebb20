# UCI Adult (Becker and Kohavi), binarised by Platt 1998.
format: text
sep: ','
url: https://raw.githubusercontent.com/UCLA-StarAI/Density-Estimation-Datasets/37d53c1a8ba488d0a39e8c64bd3387577080b143/datasets/adult
checksums:
  adult.train.data: git:101be82a729802294177e86594095fa14fc5d5ca
  adult.valid.data: git:1d1f0853a75e2db49968c3380d5db92692c7d26a
  adult.test.data: git:ca1a6642228f20971897abba6fb5ddc620bc80a3
shape: [5000, 1414, 26147, 123]
fingerprint: 'ef9c06677c51d363'
