"""Stage games, values, best responses and equilibria of Markov games."""
