# RNADE with a mixture of Laplaces for each conditional.
defaults: [rnade, _self_]
distribution: mol
