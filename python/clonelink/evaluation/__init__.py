"""Scores for any tool's clones, and the comparison of methods by Gupta et al. 2017."""
