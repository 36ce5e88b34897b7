"""Reward machines learned with an LLM's advice, and certified equilibria of Markov games."""
