"""The SSA form: types, ops and their meanings, functions, builder, text, verifier, interpreter."""
