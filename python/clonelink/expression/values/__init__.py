"""A matrix of values and what is computed on it before any clustering."""
