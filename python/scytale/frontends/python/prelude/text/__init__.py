"""`str` and `bytes`.

A str is held as UTF-8. Its bytes then order and match as its characters do, and only lengths and
positions need to count characters. What would need Unicode's tables checks that the text is ASCII.
"""

# Importing a module adds its methods to `Text`.
from scytale.frontends.python.prelude.text import letters, searching
from scytale.frontends.python.prelude.text.conversions import FUNCTIONS, checked, without_zeros
from scytale.frontends.python.prelude.text.strings import Text, make

__all__ = ["FUNCTIONS", "Text", "checked", "letters", "make", "searching", "without_zeros"]
