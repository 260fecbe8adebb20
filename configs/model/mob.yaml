_target_: made_bench.models.baselines.BernoulliMixture
components: 32
alpha: 0.01
