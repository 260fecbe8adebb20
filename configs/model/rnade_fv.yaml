# RNADE with a Gaussian of fixed variance for each conditional.
defaults: [rnade, _self_]
distribution: fv
