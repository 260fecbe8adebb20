# MNIST (LeCun et al.) in the fixed binarisation of Salakhutdinov and Murray 2008.
format: text
sep: '\s+'
url: https://raw.githubusercontent.com/UCLA-StarAI/Density-Estimation-Datasets/37d53c1a8ba488d0a39e8c64bd3387577080b143/datasets/binarized_mnist
checksums:
  binarized_mnist.train.data: git:7b7e6498eb04624248c425ea616a7e9a4a940056
  binarized_mnist.valid.data: git:714907b623bbc03ca36c092009cb1b0e27f21459
  binarized_mnist.test.data: git:bc52a26d6293157c0b07b26db250c23fe23d37ef
shape: [50000, 10000, 10000, 784]
fingerprint: '065bd021b21a493b'
image: [28, 28]
