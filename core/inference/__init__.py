"""The smallest reward machine that fits the traces."""
