_target_: made_bench.models.nade.NADE
hidden: [500]
activation: sigmoid
ordering: random
rescale: false
distribution: null  # for real values: mog
components: 10
scale_mean_gradient: true
