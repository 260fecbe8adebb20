# RNADE with a sinh-arcsinh distribution for each conditional.
defaults: [rnade, _self_]
distribution: sas
