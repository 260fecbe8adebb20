# RNADE with a Gaussian for each conditional.
defaults: [rnade, _self_]
distribution: gaussian
