import sys

from scytale.cli import main

sys.exit(main())
