"""Guards, DFAs, reward machines, traces, and how they compare."""
