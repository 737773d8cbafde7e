"""Plots and self-contained HTML pages, in a folder for each kind."""
