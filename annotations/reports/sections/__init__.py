"""One module for each section. Its `tables(facts)` yields tables, and what is missing for the others."""
