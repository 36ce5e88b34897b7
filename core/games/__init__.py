"""Table and grid games, their policies and the bundled catalogue."""
