"""Notices, at each call, that something which the code was compiled for has been rebound."""
