"""`stochq-plan`: learn the game from play, plan on what was learned, and explore on purpose."""
