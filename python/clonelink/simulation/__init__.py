"""Repertoires whose true clones are known."""
