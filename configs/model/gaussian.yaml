_target_: made_bench.models.baselines.Gaussian
