"""Running servers on this machine, and reaching them."""
