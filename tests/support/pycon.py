"""Checks a `pycon` block of the manual, from within the program that test_docs.py makes of its page."""

import doctest
import sys


def replay(text, namespace, file, line):
    test = doctest.DocTestParser().get_doctest(text, {}, "pycon", file, line)
    test.globs = namespace  # itself and no copy, for the blocks that follow
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    failed, attempted = runner.run(test, out=sys.stderr.write, clear_globs=False)
    if failed or not attempted:
        sys.exit(f"The pycon block at line {line} {'differs' if failed else 'has no prompt'}.")
