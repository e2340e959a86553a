"""`np.random`, its generators and Python's `random`. All draws come from the very state that Python's would."""
