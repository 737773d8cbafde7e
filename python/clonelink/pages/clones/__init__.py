"""The report on a table of clones."""
