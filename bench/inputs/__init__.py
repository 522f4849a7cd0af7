"""The changes that bench/growth reviews."""
