"""The vectoriser: `plan` decides whether a loop can be done several iterations at a time, and `build` does it."""
