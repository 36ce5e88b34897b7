"""The loop of advise, refute and infer."""
