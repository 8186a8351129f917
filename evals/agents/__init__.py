"""Real coding agents against Thoughtkeep and a scripted model, with no network but loopback."""
