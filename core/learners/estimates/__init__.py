"""Values and a lower bound on the gap, from play, where there is no exact certificate."""
