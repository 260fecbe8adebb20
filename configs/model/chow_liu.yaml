_target_: made_bench.models.baselines.ChowLiu
alpha: 0.01
