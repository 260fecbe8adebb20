# Reuters RCV1 (Lewis et al. 2004).
format: text
sep: ','
url: https://raw.githubusercontent.com/UCLA-StarAI/Density-Estimation-Datasets/37d53c1a8ba488d0a39e8c64bd3387577080b143/datasets/rcv1
checksums:
  rcv1.train.data: git:25ee49d9df5566669d5994db5acf32844d8f4f7b
  rcv1.valid.data: git:890d4558bcb738690ef775a4fbdeb7ef9511d377
  rcv1.test.data: git:0d9b096f4b8a62dec4634f3f87a73e292b5cffc8
shape: [40000, 10000, 150000, 150]
