"""From columns to receptor chains: subjects, samples, cells, classes and counts."""
