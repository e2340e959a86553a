"""The small native functions that stand between a Python call and a kernel."""
