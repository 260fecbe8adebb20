_target_: made_bench.models.made.MADE
hidden: [500]
activation: relu
direct: true
conditioning: false
ordering: random
masks: 1  # a number, or unlimited
valid_masks: 300  # these two apply to unlimited masks
test_masks: 1000
distribution: null  # for real values: mog
components: 10
centred: false
even_degrees: false
dropout: 0.0
