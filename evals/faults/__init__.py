"""Trials that break or overload a server of their own, on loopback, and check that its promises hold."""
