_target_: gru.GRU
units: 32
