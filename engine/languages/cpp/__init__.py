"""All that is particular to C++."""
