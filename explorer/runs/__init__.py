"""Training a run, storing it, sweeps and the papers' experiments."""
