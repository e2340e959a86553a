"""Vector forms of the maths functions. docs/maths.md has their errors and speeds."""
