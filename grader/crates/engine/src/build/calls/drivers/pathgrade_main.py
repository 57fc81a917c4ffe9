"""Starts the driver. Python compiles this file for every call, so the rest is in modules."""

import pathgrade_driver

pathgrade_driver.main()
