"""Independent projected policy gradient, from sampled episodes or from the exact gradient."""
