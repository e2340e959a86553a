"""What a ufunc needs once its loops are compiled."""
