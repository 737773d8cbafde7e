"""Gene calls, reference genes, isotypes, and the models of recombination and mutation. Knows no table."""
