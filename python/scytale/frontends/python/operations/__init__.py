"""What operators, subscripts and branches do to values."""
