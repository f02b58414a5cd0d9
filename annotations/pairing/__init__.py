"""Pairs of problems across the cutoff, where the later one may be a rewording of the earlier."""
