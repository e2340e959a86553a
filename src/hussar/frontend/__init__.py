"""Python source to typed form to SSA. `hussar.frontend.translate` is the way in."""
