# Web pages (Platt 1998).
format: npz
url: https://raw.githubusercontent.com/mgermain/MADE/514849eb9451311c02049f9e2d9a17fac589996a/datasets
checksums:
  web.npz: git:a565424fc5782cb99d79788618cd6c332440a8a1
shape: [14000, 3188, 32561, 300]
