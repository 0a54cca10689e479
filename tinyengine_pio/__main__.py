"""`python -m tinyengine_pio` is the `tinyengine` command."""

import sys

from tinyengine_pio.cli import main

sys.exit(main())
