# 8 x 8 patches of the Berkeley Segmentation Dataset (Martin et al. 2001; for non-commercial
# research and education). Gradient training draws new patches each epoch.
format: patches
url: https://www2.eecs.berkeley.edu/Research/Projects/CS/vision/grouping/segbench
checksums:
  train: sha256:b626d29a9653bf7a573863ad2470032b8d6e01a04a88d1c1e4b599055eb60e71
  test: sha256:9c367aefcd426152a2d3c94a520270bc2302da644fb1dbfa574e9abae1442de8
shape: [200000, 1000, 1000000, 63]
patches: null  # [train, valid, test], for other numbers than those
