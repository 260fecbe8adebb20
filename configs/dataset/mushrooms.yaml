# UCI Mushroom.
format: text
sep: ','
url: https://raw.githubusercontent.com/UCLA-StarAI/Density-Estimation-Datasets/37d53c1a8ba488d0a39e8c64bd3387577080b143/datasets/mushrooms
checksums:
  mushrooms.train.data: git:563ba3a28eb60c63fc39b46134d5914738e7a09e
  mushrooms.valid.data: git:9f125c50d027c89cc56a704c5b3c4db6bb165893
  mushrooms.test.data: git:1372a949dbcf6bc62e19885d59dac25f8f88477f
shape: [2000, 500, 5624, 112]
fingerprint: 'd0f9c580115487a7'
