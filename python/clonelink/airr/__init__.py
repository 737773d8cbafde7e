"""Any tool's table under AIRR's names: formats, the two passes over a file, and sample sheets."""
