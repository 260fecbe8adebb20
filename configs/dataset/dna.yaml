# UCI Statlog DNA.
format: npz
url: https://raw.githubusercontent.com/mgermain/MADE/514849eb9451311c02049f9e2d9a17fac589996a/datasets
checksums:
  dna.npz: git:6375b479f1a0c6cdc4ff836d7e53c0814e10873f
shape: [1400, 600, 1186, 180]
fingerprint: '305b5b131b17344d'
