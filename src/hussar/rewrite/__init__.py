"""The rule language: `.rules` files parsed, checked, and turned into Python matchers."""
