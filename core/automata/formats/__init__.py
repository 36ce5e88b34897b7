"""Files: traces, machines and DFAs in the forms that other tools and people write."""
