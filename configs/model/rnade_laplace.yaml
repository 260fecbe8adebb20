# RNADE with a Laplace distribution for each conditional.
defaults: [rnade, _self_]
distribution: laplace
