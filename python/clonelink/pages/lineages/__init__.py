"""The page of lineage trees."""
