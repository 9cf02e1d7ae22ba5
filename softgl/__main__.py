import sys

from softgl.cli import main

sys.exit(main())
