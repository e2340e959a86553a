"""Passes over the typed form that decide where whole arrays are computed and kept. `plans` runs them."""
