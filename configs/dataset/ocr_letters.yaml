# Letters of 16 x 8 pixels (Kassel; Taskar).
format: text
sep: ','
url: https://raw.githubusercontent.com/UCLA-StarAI/Density-Estimation-Datasets/37d53c1a8ba488d0a39e8c64bd3387577080b143/datasets/ocr_letters
checksums:
  ocr_letters.train.data: git:5deb8ce789bfb4f94849b1b5f57e7c841ec9f538
  ocr_letters.valid.data: git:ebbd09fef2383f0b507ee4addd17f0c5f3b4313b
  ocr_letters.test.data: git:25b4cdcc1b5fb8602a4baacf7df16bd15947565c
shape: [32152, 10000, 10000, 128]
fingerprint: '1f0d3da47c71c7bc'
image: [16, 8]
