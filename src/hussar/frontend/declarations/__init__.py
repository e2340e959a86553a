"""Types and signatures as users write them."""
