"""Runs one Python answer inside the sandbox, on the standard library alone.

Standard input starts with the request: its length in 8 bytes, then a marshalled dict. Records go back on standard
error, one a line: the request's token, then a JSON object.
"""
