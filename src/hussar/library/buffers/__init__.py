"""`bytearray`, `array.array` and `memoryview`."""
