"""The heap of compiled code."""
