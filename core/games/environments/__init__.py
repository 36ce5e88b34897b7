"""PettingZoo and Gymnasium, both ways."""
