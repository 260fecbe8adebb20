# One logistic regression per conditional.
defaults: [made, _self_]
hidden: []
