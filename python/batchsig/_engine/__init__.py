"""Layer 4: methods, the `Scheme` and `Job` interfaces, the search, threads and results."""
