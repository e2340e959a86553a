"""Dynamic code: functions that have no static types, compiled for the classes that they are seen to meet."""
