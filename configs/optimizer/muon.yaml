# Adam, except that each matrix or stack of kernels follows its orthogonalised momentum.
defaults: [adam, _self_]
name: muon
