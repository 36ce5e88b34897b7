"""The library: no HTTP server, no database."""
