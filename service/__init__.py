"""The HTTP API, the job runner, the command line and the client."""
