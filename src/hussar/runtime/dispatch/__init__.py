"""The decorated function: it binds a call's arguments, and has a kernel and an entry built for them."""
