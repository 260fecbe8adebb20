# UCI Connect-4 (Tromp).
format: text
sep: ','
url: https://raw.githubusercontent.com/UCLA-StarAI/Density-Estimation-Datasets/37d53c1a8ba488d0a39e8c64bd3387577080b143/datasets/connect4
checksums:
  connect4.train.data: git:93b42c60aeca67df76fd821ef0ae5b8ceb8b8b01
  connect4.valid.data: git:71f641a9b87507bb3e9f930c455748f118a6c9e0
  connect4.test.data: git:088e6da63a6e9d5cab1af67518fd6b202cef6f51
shape: [16000, 4000, 47557, 126]
fingerprint: 'eae69ac839b86f6e'
