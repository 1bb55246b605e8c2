"""How good the results are, where the rest of `benchmarks` says how fast."""
