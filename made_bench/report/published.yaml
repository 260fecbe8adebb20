# The papers' tables. `nll` is the published test NLL in nats, in the order of `datasets`; a table
# of sign -1 prints log-likelihoods. Runs of `model` with that `scoring` fill a row, and a row
# with no model is published only. `if_empty` says why a column has no figures of ours.
tables:
  - name: made_table4
    source: MADE Table 4
    title: Negative log-likelihood on the binary UCI sets (Germain et al. 2015, Table 4)
    sign: 1
    datasets: [adult, connect4, dna, mushrooms, nips, ocr_letters, rcv1, web]
    if_empty: &if_empty
      rcv1: No copy of rcv1 could be had when the committed rows were computed.
    rows:
      - label: MoBernoullis
        model: mob
        nll: [20.44, 23.41, 98.19, 14.46, 290.02, 40.56, 47.59, 30.16]
      - label: RBM
        nll: [16.26, 22.66, 96.74, 15.15, 277.37, 43.05, 48.88, 29.38]
      - label: FVSBN
        model: fvsbn
        nll: [13.17, 12.39, 83.64, 10.27, 276.88, 39.30, 49.84, 29.35]
      - label: NADE (fixed order)
        model: nade
        nll: [13.19, 11.99, 84.81, 9.81, 273.08, 27.22, 46.66, 28.39]
      - label: EoNADE 1hl (16 ord.)
        model: deep_nade
        scoring: {orderings: 16}
        nll: [13.19, 12.58, 82.31, 9.69, 272.39, 27.32, 46.12, 27.87]
      - label: DARN
        nll: [13.19, 11.91, 81.04, 9.55, 274.68, 28.17, 46.10, 28.83]
        notes: {ocr_letters: &darn DARN's figure is a sampling estimate., rcv1: *darn, web: *darn}
      - label: MADE
        model: made
        nll: [13.12, 11.90, 83.63, 9.68, 280.25, 28.34, 47.10, 28.53]
      - label: MADE mask sampling
        model: made_sampling
        scoring: {test_masks: 1000}
        nll: [13.13, 11.90, 79.66, 9.69, 277.28, 30.04, 46.74, 28.25]
        notes: &supplement {nips: The MADE paper's supplement prints 275.92 for mask sampling on nips.}

  - name: nade_table2
    source: NADE Table 2
    title: Log-likelihood on the binary UCI sets (Uria et al. 2016, Table 2)
    sign: -1
    datasets: [adult, connect4, dna, mushrooms, nips, ocr_letters, rcv1, web]
    if_empty: *if_empty
    rows:
      - label: MoB
        model: mob
        nll: [20.44, 23.41, 98.19, 14.46, 290.02, 40.56, 47.59, 30.16]
      - label: RBM
        nll: [16.26, 22.66, 96.74, 15.15, 277.37, 43.05, 48.88, 29.38]
      - label: FVSBN
        model: fvsbn
        nll: [13.17, 12.39, 83.64, 10.27, 276.88, 39.30, 49.84, 29.35]
      - label: NADE
        model: nade
        nll: [13.19, 11.99, 84.81, 9.81, 273.08, 27.22, 46.66, 28.39]
      - label: Chow-Liu
        model: chow_liu
        nll: [18.51, 20.57, 87.72, 20.99, 281.01, 48.87, 55.60, 33.92]
      - label: MADE
        model: made
        nll: [13.12, 11.90, 83.63, 9.68, 280.25, 28.34, 47.10, 28.53]
      - label: MADE-E
        model: made_sampling
        scoring: {test_masks: 1000}
        nll: [13.13, 11.90, 79.66, 9.69, 277.28, 30.04, 46.74, 28.25]
        notes: *supplement
      - label: NADE-E
        model: deep_nade
        scoring: {orderings: 16}
        nll: [13.19, 12.58, 82.31, 9.69, 272.39, 27.32, 46.12, 27.87]

# Quoted at the end of a run, but not tabulated.
quoted:
  - source: MADE Table 6
    datasets: [mnist]
    rows:
      - label: NADE 1hl (fixed order)
        model: nade
        nll: [88.33]
      - label: EoNADE 1hl (128 orderings)
        model: deep_nade
        nll: [87.71]
      - label: MADE 1hl (1 mask)
        model: made
        nll: [88.40]
      - label: MADE 1hl (32 masks)
        model: made_sampling
        nll: [88.04]
  - source: NADE Table 3
    datasets: [mnist]
    rows:
      - label: Chow-Liu tree
        model: chow_liu
        nll: [134.99]
  - source: NADE Table 6, mean of ten folds
    datasets: [red_wine, white_wine, parkinsons]
    rows:
      - label: Gaussian
        model: gaussian
        nll: [13.18, 13.20, 10.85]
      - label: RNADE-MoG
        model: rnade
        nll: [9.36, 10.23, 0.90]
  - source: Uria et al. 2014 Table 3, mean of ten folds
    datasets: [red_wine, white_wine, parkinsons]
    rows:
      - label: RNADE 1hl 16 ord.
        model: deep_nade
        nll: [8.95, 9.94, 1.73]
