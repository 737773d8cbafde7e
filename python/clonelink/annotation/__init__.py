"""From a read to its genes, its junction and its alignment."""
