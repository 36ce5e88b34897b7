"""Each kind of job: its request, its result, and one function between them."""
