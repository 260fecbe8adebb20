# MADE with mask sampling (MADE-E).
defaults: [made, _self_]
masks: unlimited
