"""What stands in for the functions and methods of Python and NumPy."""
