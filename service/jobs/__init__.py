"""Workers, and the child processes that do the jobs."""
