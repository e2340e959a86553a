"""The vectoriser: `plan` decides whether a loop can be done several rounds at a time, and `build` does it."""
