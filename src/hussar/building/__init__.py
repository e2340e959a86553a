"""Modules that are built ahead of time. Start reading at `contents.py`, and then `extension.py` or `portable.py`.

A built module needs nothing of the Hussar that is installed where it runs, if any is: it carries its own copy of the
Python that its code calls. So there is no format to keep compatible, and an old module works as it did.
"""
