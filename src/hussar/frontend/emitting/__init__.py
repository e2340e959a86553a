"""The typed form to IR. `emission` is the way in."""
