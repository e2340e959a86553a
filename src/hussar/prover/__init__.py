"""Proves rules from the meanings that the interpreter runs. docs/proofs.md says what a proof covers.

`typings` lists the ways to type a rule's pattern. For each, `matching` runs the rule's own generated matcher on
symbolic constants, and `trial` evaluates pattern and result and states what must be equal. `judge` puts that to
the `solver`, and where the solver gives up runs the same trial on numbers.
"""
