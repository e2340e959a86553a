"""What runs inside a built module. It carries these, and whatever they use of Hussar, as source."""
