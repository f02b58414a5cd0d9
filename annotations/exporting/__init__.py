"""Tidy tables out of a study, and the replication package."""
