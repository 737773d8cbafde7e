"""How each tool lays its table out, and how that is read as AIRR."""
