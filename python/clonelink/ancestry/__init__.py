"""From clones to their naive ancestors and trees."""
