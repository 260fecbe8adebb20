# Your own table: CSV, TSV, Parquet, .npy, .npz or .h5.
format: file
path: null
valid: null  # files of their own; a split that has none is cut from `path`
test: null
split_seed: 0

# Columns by name, or by position from 0.
real: []
categorical: []
drop: []

# Words and numbers that mean missing, beside the empty cell.
usual_missing: [NA, na, N/A, NaN, 'null', '?', '#N/A']
missing: []

array: null  # which array of an .npz or .h5
image: null  # [height, width], if each row is an image

# The layout of a text file; null is found from the file.
sep: null
header: null
skip: null
decimal: null
quotes: null
encoding: utf-8
