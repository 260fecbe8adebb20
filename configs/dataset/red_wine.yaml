# UCI Wine Quality, red (Cortez et al. 2009, CC BY 4.0), in the NADE authors' ten folds.
format: hdf5
url: https://raw.githubusercontent.com/MarcCote/NADE/a00c11bd23343012453711eb9d4b53614124122f/deepnade
checksums:
  red_wine.hdf5: git:f438d13c90538f8962097daeaf0ba47f7d7f79d9
shape: [1599, 11]
fingerprint: '7e5f23e2e935bbbb'
fold: 0
