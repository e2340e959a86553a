"""The target-neutral back end: from SSA to machine ops, registers and bytes."""
