"""Run the command as `python -m metricsteps`."""

import sys

from .cli import main

sys.exit(main())
