"""DBQRM, StochQ-RM, the planner and the baselines."""
