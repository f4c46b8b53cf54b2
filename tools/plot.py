#!/usr/bin/env python3
"""The same as `tenspeed plot`."""

import sys

from tenspeed.cli import main

sys.exit(main(["plot", *sys.argv[1:]]))
