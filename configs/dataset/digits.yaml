# UCI handwritten digits of 8 x 8 pixels (Alpaydin and Kaynak), as bundled with scikit-learn.
format: digits
shape: [1197, 300, 300, 64]
image: [8, 8]
