# Words in the papers of NIPS 0-12 (Roweis).
format: text
sep: ','
url: https://raw.githubusercontent.com/UCLA-StarAI/Density-Estimation-Datasets/37d53c1a8ba488d0a39e8c64bd3387577080b143/datasets/nips
checksums:
  nips.train.data: git:583d8a180c2851793724e6d93f701966a079c817
  nips.valid.data: git:5e0137e210086a03b342a692705bd806b90f4c3c
  nips.test.data: git:8787df72842c24be8af223ddd773998c5095b65f
shape: [400, 100, 1240, 500]
fingerprint: '44e33bc35ac46fa5'
