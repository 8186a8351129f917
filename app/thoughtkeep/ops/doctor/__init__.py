"""Checks of an installation. They change nothing, and each one that fails names its fix."""
