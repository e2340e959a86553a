"""Does several iterations of an outer loop in one pass through an inner one."""
